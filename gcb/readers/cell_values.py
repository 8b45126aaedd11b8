"""The cells of a kept column as a person sees them, whichever format held them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, time

import numpy as np

from gcb.graph.cells import Cells
from gcb.graph.graph import JOINER
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.label_sets import LIST_MARKS, label_sets
from gcb.readers.labels import are_codes, spelling_key
from gcb.readers.lists import list_items

_VALUES_TO_TELL = 2_000
_POINT_ZERO = re.compile(r"(-?\d+)\.00?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")


def cells_of(written: Sequence[str]) -> Cells:
    """From each row's clean text.

    A model must find in one new row what it found among many, so nearly every rule looks at one
    cell alone. Only a mark that may be part of a name, such as a comma, is judged on the column.
    """
    as_written = Cells.of(written)
    blanks = {"", *NO_VALUE}
    if are_codes(set(as_written.values) - blanks):
        blanks.remove("NA")
    read = [_read(cell, blanks) for cell in as_written.values]
    distinct = Cells.of([value for value, _ in read])
    listed = {value: items for value, items in read if items is not None}
    codes = distinct.codes[as_written.codes]

    uses = Counter(dict(zip(distinct.values, np.bincount(codes).tolist(), strict=True)))
    plain = sorted(uses.keys() - listed.keys() - {""}, key=lambda value: (-uses[value], value))
    mark = label_sets(plain[:_VALUES_TO_TELL], None, spelling_key).mark
    separated = re.compile(f"[{re.escape(LIST_MARKS + mark)}]").split
    parts = (listed.get(value) or map(str.strip, separated(value)) for value in distinct.values)
    items = tuple(tuple(dict.fromkeys(p for p in own if p not in blanks)) for own in parts)
    return Cells(codes, distinct.values, items)


def _read(cell: str, blanks: set[str]) -> tuple[str, list[str] | None]:
    """The value, and its items if it is a list."""
    if cell in blanks:
        return "", None
    if cell[0] not in "[{<" or (items := list_items(cell)) is None:
        return _single(cell), None
    if len(items) == 1 and cell[1:-1] == items[0]:  # as likely a word in brackets
        return cell, items
    items = [_single(item) for item in items if item not in blanks]
    return JOINER.join(items), items


def _single(cell: str) -> str:
    if cell.lower() in ("true", "false"):
        return cell.capitalize()
    if whole := _POINT_ZERO.fullmatch(cell):
        return whole[1]
    if _MOMENT.match(cell):
        with suppress(ValueError):
            moment = datetime.fromisoformat(cell)
            is_day = moment.time() == time() and not moment.utcoffset()
            return str(moment.date() if is_day else moment)
    return cell
