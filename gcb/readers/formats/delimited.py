"""CSV, TSV and their relatives."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from gcb.errors import GraphError
from gcb.readers.columns import EDGE_ROLES, ranked
from gcb.readers.formats.files import encoding_of, opening
from gcb.readers.headers import header_position, rows_to_search, skipped_above
from gcb.readers.options import Options
from gcb.readers.sheets import Request, Sheet
from gcb.readers.table import BATCH_ROWS, FURTHER_CELLS, Table, batches, column_names
from gcb.wording import counted

_HEADER_LENGTH = 100_000  # characters of a line that are enough to tell a header
_QUOTING = "Put quotes around a cell that holds a separator, a line break or a quote (doubled)."
_ENCLOSED = re.compile(r'"[^"]*"|\{.*\}')  # a quoted cell, or an edge's attributes


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    delimiter: str
    lines_above: int
    is_ragged: bool


class _BadQuoteError(GraphError):
    pass


def sheets_of(path: Path, options: Options) -> list[Sheet]:
    """The file's one table."""
    says_edges = path.suffix.lower() in (".edgelist", ".adjlist") and path.stem.lower() != "edges"
    return [Sheet(path.name if says_edges else path.stem, path.name, partial(_read, path, options))]


def _read(path: Path, options: Options, request: Request) -> Table:
    csv.field_size_limit(2**31 - 1)  # the length of texts is checked later, with a clear message
    with opening(path, "a CSV table"):
        layout, most = _layout(path, options, request), request.most
        if most > BATCH_ROWS and not _has_quotes(path):
            with suppress(pa.ArrowInvalid):  # an irregular row, which the strict reader explains
                return _read_plain(layout, most)
        try:
            return _read_strictly(layout, most, quoted=True)
        except _BadQuoteError:
            # Databases do not quote in TSV, and an edge list's quotes belong to its attributes.
            if layout.delimiter != "\t" and not (layout.delimiter == " " and layout.is_ragged):
                raise
            return _read_strictly(layout, most, quoted=False)


def _layout(path: Path, options: Options, request: Request) -> _Layout:
    encoding, suffix = encoding_of(path, options), path.suffix.lower()
    with path.open(encoding=encoding) as file:
        first = islice(file, rows_to_search(request.header_row))
        lines = [line[:_HEADER_LENGTH].rstrip("\n") for line in first]

    def delimiter(line: str) -> str:
        bare = _ENCLOSED.sub("_", line).strip(" ")
        if "\t" in bare.strip() or (suffix in (".tsv", ".tab") and "\t" in bare):
            return "\t"
        if (mark := max(",;|\t", key=bare.count)) in bare:
            return mark
        return {".csv": ",", ".tsv": "\t"}.get(suffix, " " if " " in bare else ",")

    def cells(line: str) -> list[str]:
        separator = delimiter(line)
        is_comment = separator == " " and line.startswith(("#", "%"))
        return [] if is_comment else next(csv.reader([line], delimiter=separator))

    rows = list(map(cells, lines))
    position = header_position(rows, options.columns, request, path.name)
    if position is None:
        raise GraphError(f"{path.name} is empty. Export it again.")
    names_both_ends = all(any(ranked(rows[position], role)) for role in EDGE_ROLES)
    is_ragged = request.of_edges and not names_both_ends
    return _Layout(path, encoding, delimiter(lines[position]), position, is_ragged)


def _has_quotes(path: Path) -> bool:
    with path.open("rb") as file:
        return any(b'"' in block for block in iter(partial(file.read, 2**20), b""))


def _read_plain(layout: _Layout, most: int) -> Table:
    """Arrow is many times faster on long edge lists, but would pass over a stray quote."""
    header = _read_strictly(layout, 0, quoted=False).header
    names = column_names(header)
    reading = pyarrow.csv.ReadOptions(
        skip_rows=layout.lines_above + 1, column_names=names, encoding=layout.encoding
    )
    parsing = pyarrow.csv.ParseOptions(delimiter=layout.delimiter, ignore_empty_lines=False)
    typing = pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()))
    blocks, rows = [], 0
    with pyarrow.csv.open_csv(layout.path, reading, parsing, typing) as reader:
        for block in reader:
            blocks.append(block)
            if (rows := rows + len(block)) >= most:
                break
    first = layout.lines_above + 2
    return _table(layout, header, names, blocks, pd.RangeIndex(first, first + rows))


def _read_strictly(layout: _Layout, most: int, *, quoted: bool) -> Table:
    with layout.path.open(encoding=layout.encoding, newline="") as file:
        records = _records(islice(file, layout.lines_above, None), layout, quoted)
        _, header = next(records)
        names = column_names(header)
        short_lines: list[int] = []
        if layout.is_ragged:
            records, names = _padded(records, len(names)), [*names, FURTHER_CELLS]
        else:
            records = _regular(records, len(names), layout, short_lines)
        blocks, lines = [], [np.empty(0, np.int64)]
        for batch in batches(islice(records, most)):
            numbers, rows = zip(*batch, strict=True)
            arrays = [pa.array(cells, pa.large_string()) for cells in zip(*rows, strict=True)]
            blocks.append(pa.record_batch(arrays, names))
            lines.append(np.array(numbers))
    notes = [
        f"{layout.path.name}: cells missing at the end of a row were read as empty, on line {line}"
        + (f" and {len(short_lines) - 1:,} more." if len(short_lines) > 1 else ".")
        for line in short_lines[:1]
    ]
    return _table(layout, header, names, blocks, pd.Index(np.concatenate(lines)), notes)


def _records(
    lines: Iterable[str], layout: _Layout, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    tab_counts: list[int] = []  # of the lines of the current row

    def counting_tabs() -> Iterator[str]:
        for text in lines:
            tab_counts.append(text.count("\t"))
            yield text

    reader = csv.reader(
        counting_tabs() if quoted and layout.delimiter == "\t" else lines,
        delimiter=layout.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = first = layout.lines_above + 1
    header_tabs = 0
    try:
        for cells in reader:
            if tab_counts:
                header_tabs = header_tabs or len(cells) - 1
                # Two stray quotes would swallow the whole rows between them.
                whole_rows = [count == header_tabs > 0 for count in tab_counts if count]
                if len(whole_rows) > 1 and tab_counts[0] and tab_counts[-1] and all(whole_rows):
                    raise csv.Error("it spans whole rows")
                tab_counts.clear()
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise _BadQuoteError(
            f"{layout.path.name}, line {line}: a cell opens with a quote but does not end with "
            f"one ({error}). {_QUOTING}"
        ) from error


def _padded(
    records: Iterable[tuple[int, list[str]]], width: int
) -> Iterator[tuple[int, list[str]]]:
    """Rows of any length as `width` cells, and one more for FURTHER_CELLS."""
    for line, cells in records:
        if cells and not cells[0].startswith("# ") and cells[0] != "#":
            yield line, [*(cells + [""] * width)[:width], "\n".join(cells[width:])]


def _regular(
    records: Iterable[tuple[int, list[str]]], width: int, layout: _Layout, short_lines: list[int]
) -> Iterator[tuple[int, list[str]]]:
    """Rows of the header's width. Only empty cells at a row's end may be added or dropped."""
    previous = 0
    for line, cells in records:
        count = len(cells)
        if count != width:
            if not "".join(cells).strip():
                continue
            # The halves of a row that a line break cut in two share one cell.
            broken = count < width and (count == 1 or previous + count == width + 1)
            if broken or "".join(cells[width:]).strip():
                raise GraphError(
                    f"{layout.path.name}, line {line}: {counted(count, 'cell')} where the header "
                    f"on line {layout.lines_above + 1} has {width}, in a row that starts with "
                    f"{cells[0][:30]!r}. Delete the line if it is not data, or name the header's "
                    f"line with --header-row. {_QUOTING}"
                )
            short_lines += [line] * (count < width)
            cells = (cells + [""] * width)[:width]
        previous = count
        yield line, cells


def _table(
    layout: _Layout,
    header: Iterable[str],
    names: list[str],
    blocks: list[pa.RecordBatch],
    lines: pd.Index,
    notes: Iterable[str] = (),
) -> Table:
    name = layout.path.name
    schema = pa.schema(dict.fromkeys(names, pa.large_string()))
    frame = pa.Table.from_batches(blocks, schema).to_pandas().set_axis(lines)
    if (
        layout.is_ragged
        and FURTHER_CELLS in frame
        and frame[FURTHER_CELLS].str.strip().eq("").all()
    ):
        del frame[FURTHER_CELLS]
    return Table(
        name,
        frame,
        "line",
        tuple(header),
        (*skipped_above(name, "line", layout.lines_above), *notes),
        header_row=layout.lines_above + 1,
        may_be_escaped=True,
    )
