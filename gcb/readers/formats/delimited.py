"""CSV, TSV and their relatives."""

import csv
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
from gcb.readers.formats.files import Options, opening
from gcb.readers.table import (
    BATCH_ROWS,
    HEADER_SEARCH_ROWS,
    Table,
    batches,
    column_names,
    header_position,
    skipped_above,
)
from gcb.wording import counted

_HEADER_LENGTH = 4_000  # characters of a line that are enough to tell a header
_QUOTING = "Put quotes around a cell that holds a separator, a line break or a quote (doubled)."


@dataclass(frozen=True)
class _Layout:
    path: Path
    encoding: str
    delimiter: str
    lines_above: int


class _BadQuoteError(GraphError):
    pass


def read_delimited(path: Path, options: Options, most: int) -> Table:
    csv.field_size_limit(2**31 - 1)  # the length of texts is checked later, with a clear message
    with opening(path, "a CSV table"):
        layout = _layout(path, options)
        if most > BATCH_ROWS and not _has_quotes(path):
            with suppress(pa.ArrowInvalid):  # an irregular row, which the strict reader explains
                return _read_plain(layout, most)
        try:
            return _read_strictly(layout, most, quoted=True)
        except _BadQuoteError:
            if layout.delimiter != "\t":
                raise
            return _read_strictly(layout, most, quoted=False)  # databases do not quote in TSV


def _layout(path: Path, options: Options) -> _Layout:
    encoding = options.encoding_of(path)
    with path.open(encoding=encoding) as file:
        lines = [line[:_HEADER_LENGTH].rstrip("\n") for line in islice(file, HEADER_SEARCH_ROWS)]

    def delimiter(line: str) -> str:
        allowed = ",;\t|" if path.suffix.lower() in (".csv", ".tsv") else ",;\t| "
        sniffer = csv.Sniffer()  # on one line, it takes the first preferred mark that occurs
        sniffer.preferred = sorted(",;\t|", key=line.count, reverse=True)
        with suppress(csv.Error):
            return sniffer.sniff(line, allowed).delimiter
        return "\t" if path.suffix.lower() == ".tsv" else ","

    def cells(line: str) -> list[str]:
        separator = delimiter(line)
        is_comment = separator == " " and line.startswith(("#", "%"))
        return [] if is_comment else next(csv.reader([line], delimiter=separator))

    position = header_position(map(cells, lines), options.columns)
    if position is None:
        raise GraphError(f"{path.name} is empty. Export it again.")
    return _Layout(path, encoding, delimiter(lines[position]), position)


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
    return _table(layout, header, blocks, pd.RangeIndex(first, first + rows))


def _read_strictly(layout: _Layout, most: int, *, quoted: bool) -> Table:
    with layout.path.open(encoding=layout.encoding, newline="") as file:
        records = _records(islice(file, layout.lines_above, None), layout, quoted)
        _, header = next(records)
        names = column_names(header)
        short_lines: list[int] = []
        blocks, lines = [], [np.empty(0, np.int64)]
        for batch in batches(islice(_regular(records, len(names), layout, short_lines), most)):
            numbers, rows = zip(*batch, strict=True)
            arrays = [pa.array(cells, pa.large_string()) for cells in zip(*rows, strict=True)]
            blocks.append(pa.record_batch(arrays, names))
            lines.append(np.array(numbers))
    notes = [
        f"{layout.path.name}: cells missing at the end of a row were read as empty, on line {line}"
        + (f" and {len(short_lines) - 1:,} more." if len(short_lines) > 1 else ".")
        for line in short_lines[:1]
    ]
    return _table(layout, header, blocks, pd.Index(np.concatenate(lines)), notes)


def _records(
    lines: Iterable[str], layout: _Layout, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts."""
    reader = csv.reader(
        lines,
        delimiter=layout.delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = first = layout.lines_above + 1
    try:
        for cells in reader:
            yield line, cells
            line = first + reader.line_num
    except csv.Error as error:
        raise _BadQuoteError(
            f"{layout.path.name}, line {line}: a cell opens with a quote but does not end with "
            f"one ({error}). {_QUOTING}"
        ) from error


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
                    f"{cells[0][:30]!r}. Delete the line if it is not data. {_QUOTING}"
                )
            short_lines += [line] * (count < width)
            cells = (cells + [""] * width)[:width]
        previous = count
        yield line, cells


def _table(
    layout: _Layout,
    header: Iterable[str],
    blocks: list[pa.RecordBatch],
    lines: pd.Index,
    notes: Iterable[str] = (),
) -> Table:
    name = layout.path.name
    schema = pa.schema(dict.fromkeys(column_names(header), pa.large_string()))
    frame = pa.Table.from_batches(blocks, schema).to_pandas().set_axis(lines)
    above = skipped_above(name, "line", layout.lines_above)
    return Table(name, frame, "line", tuple(header), (*above, *notes))
