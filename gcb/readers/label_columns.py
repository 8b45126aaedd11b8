"""Labels that are spread over columns: under a repeated header, or a column for each class."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from gcb.readers.columns import name_key
from gcb.readers.lists import list_items
from gcb.readers.profiles import Profiles, is_marked
from gcb.readers.table import Table, cell_text

_LABEL_PREFIX = re.compile(r"(labels?|class|category|topic|genre|tag|target|y) .+")
_STATE_PREFIX = re.compile(r"(is|has) .+")


def class_columns(names: Sequence[str], profiles: Profiles) -> tuple[list[str], bool]:
    """The flag columns that may each stand for a class, and whether they surely do."""
    unmarked = [name for name in names if profiles[name].share("0(.0)?|(?i:false)") == 1]
    flags = [
        name
        for name in names
        # A rare class may escape the sample.
        if profiles[name].is_flag
        or (name in unmarked and is_marked(profiles.table.text(name)).any())
    ]
    prefixed = [
        name
        for name in names
        if _LABEL_PREFIX.fullmatch(name_key(name)) and (name in flags or name in unmarked)
    ]
    if len(prefixed) > 1:
        return prefixed, True
    if len(flags) < 2:
        return [], False
    marks = np.sum([is_marked(profiles[name].cells) for name in flags], axis=0)
    if marks.max() == 1 and marks.mean() > 0.5:
        return flags, bool(marks.min() == 1)
    are_numbers = all(profiles[name].is_whole for name in flags)
    are_states = any(_STATE_PREFIX.fullmatch(name_key(name)) for name in flags)
    return (flags if len(flags) > 2 and are_numbers and not are_states else []), False


def label_cells(table: Table, columns: Sequence[str]) -> pd.Series:
    """Each row's labels in one cell, as a list if they come from several columns."""
    if len(columns) < 2:
        return table.names(columns[0] if columns else None)
    cells = [table.names(column) for column in columns]
    if list(columns) != table.repeats_of(columns[0]) and all(map(_holds_flags, cells)):
        cells = [
            pd.Series(np.where(is_marked(flags), name, ""), flags.index, "str")
            for flags, name in zip(cells, _class_names(columns), strict=True)
        ]
    return joined_cells(cells)


def joined_cells(cells: Sequence[pd.Series]) -> pd.Series:
    """The filled cells of each row as one list."""
    codes, rows = pd.MultiIndex.from_arrays(cells).factorize()
    lists = [
        cell_text([i for cell in row if cell for i in list_items(cell) or [cell]]) for row in rows
    ]
    return pd.Series(lists, dtype="str").take(codes).set_axis(cells[0].index)


def _holds_flags(cells: pd.Series) -> bool:
    distinct = pd.Series(cells.unique()).str.lower()
    return bool((is_marked(distinct) | distinct.isin(["", "0", "0.0", "false", "no"])).all())


def _class_names(columns: Sequence[str]) -> list[str]:
    """`label_Billing` and `label_Account` without what they share."""
    starts = (columns[0][: mark.end()] for mark in re.finditer(r"[\W_]", columns[0]))
    shared = [start for start in starts if all(column.startswith(start) for column in columns)]
    return [column.removeprefix(max(shared, default="")) or column for column in columns]
