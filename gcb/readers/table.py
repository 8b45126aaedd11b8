"""What every reader hands over: a node table and an edge table, whose cells are read as text."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gcb.readers.cleaning import clean
from gcb.readers.escapes import unescaped
from gcb.wording import listed

BATCH_ROWS = 20_000  # how many rows exist as Python objects at once
FURTHER_CELLS = "further cells"  # the column for what a row has beyond its header, one a line
DECLARED_DIRECTION = "declared direction"  # the column for what a graph format says of each edge
_NUMBERED = re.compile(r"(.+?)(?: \(\d{1,3}\)|\.\d{1,3})")
_BRIEF = 300  # characters
_EXACT_BELOW = 1e15  # a spreadsheet keeps 15 digits of a number

Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Table:
    """One table. A column that repeats long texts is categorical, so that each is held once."""

    name: str
    frame: pd.DataFrame  # cells of any type; the index counts in `unit`s, as the user would
    unit: str = "row"
    header: tuple[str, ...] = ()  # as written, where it may be a first row of data instead
    notes: tuple[str, ...] = ()  # sentences for the data report
    index_column: str | None = None  # where a DataFrame's own index went
    header_row: int | None = None  # counted from 1, in formats whose header is a row like others
    may_be_escaped: bool = False  # as in CSV, where an apostrophe marks a formula as text
    parts: tuple[tuple[int, str], ...] = ()  # of joined files: what the index adds, and the name
    doubt: str | None = None  # why it cannot be read without asking, though it can be previewed

    def __len__(self) -> int:
        return len(self.frame)

    @property
    def columns(self) -> list[str]:
        """The columns' distinct names."""
        return list(self.frame.columns)

    @property
    def named_columns(self) -> list[str]:
        """Without those whose header cell is empty."""
        blanks = column_names([""] * len(self.columns))
        return [name for name, blank in zip(self.columns, blanks, strict=True) if name != blank]

    @property
    def columns_found(self) -> str:
        """A clause for messages."""
        return f"its columns are {listed(self.columns, 30)}"

    def repeats_of(self, column: str) -> list[str]:
        """A column and the later ones under the same header, as written or as pandas numbers it."""
        return [column, *self._later_repeats.get(column, ())]

    @cached_property
    def _later_repeats(self) -> dict[str, list[str]]:
        later = defaultdict(list)
        for name in self.columns:
            if numbered := _NUMBERED.fullmatch(name):
                later[numbered[1]].append(name)
        return later

    def place(self, index: int) -> str:
        """Where a row is, such as "nodes.csv, line 4"."""
        start, name = max((part for part in self.parts if part[0] < index), default=(0, self.name))
        return f"{name}, {self.unit} {index - start}"

    def rows(self, which: slice | np.ndarray) -> "Table":
        """The rows at some positions, or those that a mask marks."""
        return replace(self, frame=self.frame.iloc[which])

    def text(self, column: str | None) -> pd.Series:
        """A column as trimmed text, with "" for a missing cell or for no column at all."""
        if column is None:
            return pd.Series("", self.frame.index, dtype="str")
        return as_text(self.frame[column])

    def names(self, column: str | None) -> pd.Series:
        """`text` for ids and labels, which must come back from GCB's own CSV as they were."""
        return unescaped(self.text(column)) if self.may_be_escaped else self.text(column)

    def brief(self, column: str | None) -> pd.Series:
        """`text` for telling cells apart: repeated long texts are cut short, but stay distinct."""
        if column is None or not isinstance(self.frame[column].dtype, pd.CategoricalDtype):
            return self.text(column)
        texts, codes = self.distinct(column)
        short = [t if len(t) <= _BRIEF else f"{t[:_BRIEF]}…{n}" for n, t in enumerate(texts)]
        return pd.Series(short, dtype="str").take(codes).set_axis(self.frame.index)

    def distinct(self, column: str) -> tuple[list[str], np.ndarray]:
        """A categorical column's texts, and each row's position among them."""
        cells = self.frame[column].cat
        return [*as_text(pd.Series(cells.categories)).tolist(), ""], cells.codes.to_numpy()

    def head(self, rows: int) -> pd.DataFrame:
        """The first rows as text."""
        first = self.rows(slice(rows))
        return pd.DataFrame({n: first.text(n) for n in self.columns}).reset_index(drop=True)


@dataclass(frozen=True, eq=False)
class Tables:
    """The tables of one graph, and where they were found."""

    nodes: Table
    edges: Table | None = None
    notes: tuple[str, ...] = ()
    edges_name_column: str | None = None  # the node column that edges use, whichever is the id
    files: tuple[Path, ...] = ()  # that were read for them
    sheets: tuple[str, ...] = ()  # the titles among which the node table was chosen
    sheet: str | None = None  # the one that it has
    is_sample: bool = False  # only the first rows were read


def table_of(name: str, frame: pd.DataFrame, unit: str = "row") -> Table:
    """A DataFrame's columns, with its rows counted from 1."""
    frame = frame.set_axis(column_names(map(cell_text, frame.columns)), axis="columns")
    return Table(name, frame.set_axis(pd.RangeIndex(1, len(frame) + 1)), unit)


def column_names(header: Iterable[str]) -> list[str]:
    """A distinct name for every column. An unnamed first one is a saved pandas or R index."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header):
        name = " ".join(clean(cell).split())
        if name in ("", f"Unnamed: {position}", f"__index_level_{position}__"):
            name = f"column {position + 1}" if position else "index"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return names


def batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    """Lists of at most BATCH_ROWS items."""
    remaining = iter(items)
    while batch := list(islice(remaining, BATCH_ROWS)):
        yield batch


def as_text(cells: pd.Series) -> pd.Series:
    """Cells of any type as clean, trimmed text."""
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
    if pd.api.types.infer_dtype(cells, skipna=False) == "string":
        with suppress(UnicodeEncodeError):  # half a surrogate pair, which `clean` removes
            return [pa.array(cells.tolist(), pa.large_string())]
    return [pa.array([clean(cell_text(cell)) for cell in cells.tolist()], pa.large_string())]


def _tidy(strings: pa.Array) -> pa.Array:
    unusual = pc.invert(pc.ascii_is_printable(strings))
    if unusual.true_count:
        cleaned = pa.array(map(clean, strings.filter(unusual).to_pylist()), strings.type)
        strings = pc.replace_with_mask(strings, unusual, cleaned)
    trimmed = pc.utf8_trim_whitespace(strings)
    return strings if trimmed.equals(strings) else trimmed  # no second copy of a tidy column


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
