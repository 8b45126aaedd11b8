"""What every reader hands over: a node table and an edge table, whose cells are read as text."""

import json
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gcb.readers.columns import Columns, known_names
from gcb.wording import listed

BATCH_ROWS = 20_000  # how many rows exist as Python objects at once
HEADER_SEARCH_ROWS = 30
# How databases, R, pandas and spreadsheets write "no value". As an id, each is just an id.
NO_VALUE = ("NULL", "null", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "<NA>", "\\N")
_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits of a number
_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00\u200b\ufeff\ud800-\udfff]")
_ODD_SPACE = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\x7f\xa0\u202f]")

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    frame: pd.DataFrame  # cells of any type; the index counts in `unit`s, as the user would
    unit: str = "row"
    header: tuple[str, ...] = ()  # as written, where it may be a first row of data instead
    notes: tuple[str, ...] = ()  # sentences for the data report
    index_column: str | None = None  # where a DataFrame's own index went

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        return list(self.frame.columns)

    @property
    def named_columns(self) -> list[str]:
        blanks = column_names([""] * len(self.columns))
        return [name for name, blank in zip(self.columns, blanks, strict=True) if name != blank]

    @property
    def columns_found(self) -> str:
        return f"its columns are {listed(self.columns, 30)}"

    def text(self, column: str | None) -> pd.Series:
        """A column as trimmed text, with "" for a missing cell or for no column at all."""
        if column is None:
            return pd.Series("", self.frame.index, dtype="str")
        return as_text(self.frame[column])

    def head(self, rows: int) -> pd.DataFrame:
        first = self.frame.head(rows)
        return pd.DataFrame({name: as_text(first[name]) for name in first}).reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Tables:
    nodes: Table
    edges: Table | None = None
    notes: tuple[str, ...] = ()
    edges_name_column: str | None = None  # the node column that edges use, whichever is the id


def table_of(name: str, frame: pd.DataFrame, unit: str = "row") -> Table:
    """A DataFrame's columns, with its rows counted from 1."""
    frame = frame.set_axis(column_names(map(cell_text, frame.columns)), axis="columns")
    return Table(name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), unit)


def column_names(header: Iterable[str]) -> list[str]:
    """A distinct name for every column. An unnamed first one is a saved pandas or R index."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header):
        name = " ".join(_clean(cell).split())
        if name in ("", f"Unnamed: {position}", f"__index_level_{position}__"):
            name = f"column {position + 1}" if position else "index"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def header_position(rows: Iterable[Sequence[str]], chosen: Columns) -> int | None:
    """Which of a table's first rows names its columns; titles and export details may precede it."""
    plausible = filled = None
    for position, cells in enumerate(islice(rows, HEADER_SEARCH_ROWS)):
        known, width = known_names(cells, chosen), sum(bool(cell.strip()) for cell in cells)
        if known >= 2:
            return position
        if plausible is None and (known or width >= 2) and not cells[0].startswith("# "):
            plausible = position
        if filled is None and width:
            filled = position
    return filled if plausible is None else plausible


def skipped_above(name: str, unit: str, position: int) -> tuple[str, ...]:
    note = f"{name}: the table starts on {unit} {position + 1}; what is above it was skipped."
    return (note,) if position else ()


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch


def as_text(cells: pd.Series) -> pd.Series:
    starts = range(0, len(cells), BATCH_ROWS)
    slices = (cells.iloc[start : start + BATCH_ROWS] for start in starts)
    chunks = [_tidy(chunk) for part in slices for chunk in _strings(part)]
    return pd.Series(pa.chunked_array(chunks, pa.large_string()), cells.index, dtype="str")


def _strings(cells: pd.Series) -> list[pa.Array]:
    is_text = cells.dtype != object and pd.api.types.is_string_dtype(cells.dtype)
    if is_text or pd.api.types.is_integer_dtype(cells.dtype):
        strings = pa.array(cells).cast(pa.large_string())
        strings = strings.fill_null("") if strings.null_count else strings
        return list(strings.chunks) if isinstance(strings, pa.ChunkedArray) else [strings]
    return [pa.array([_clean(cell_text(cell)) for cell in cells.tolist()], pa.large_string())]


def _tidy(strings: pa.Array) -> pa.Array:
    unusual = pc.invert(pc.ascii_is_printable(strings))
    if unusual.true_count:
        cleaned = pa.array(map(_clean, strings.filter(unusual).to_pylist()), strings.type)
        strings = pc.replace_with_mask(strings, unusual, cleaned)
    trimmed = pc.utf8_trim_whitespace(strings)
    return strings if trimmed.equals(strings) else trimmed  # no second copy of a tidy column


def _clean(text: str) -> str:
    """The same text whichever system saved it."""
    if not text.isprintable():
        text = _ODD_SPACE.sub(" ", _INVISIBLE.sub("", re.sub("\r+\n?", "\n", text)))
    return unicodedata.normalize("NFC", text)


def cell_text(cell: object) -> str:
    """Any cell as text. A list becomes JSON, which `gcb.readers.lists` takes apart again."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        if math.isnan(cell):
            return ""
        if math.fabs(cell) >= _EXACT_BELOW:
            return f"{cell:.14E}"  # as a spreadsheet shows it; refused as an id
        return str(int(cell)) if cell == int(cell) else str(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        items = [cell_text(item) for item in cell]
        items = sorted(items) if isinstance(cell, set | frozenset) else items
        return json.dumps(items, ensure_ascii=False) if items else ""
    return str(cell)
