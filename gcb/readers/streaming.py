"""A long table of nodes without links, read a part at a time.

Each part is written to a scratch file and read as any file is, so no rule of reading is repeated.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np

from gcb.arrays import Indices
from gcb.errors import GraphError
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.options import Options
from gcb.readers.reading import preview_with, read_with_files

PART_BYTES, PART_ROWS = 2**21, 10_000
_DELIMITED, _LINES, _PARQUET = (".csv", ".tsv"), (".jsonl", ".ndjson"), (".parquet", ".pq")


@dataclass(frozen=True)
class LongTable:
    """A file whose parts, each read alone, give the nodes that the whole would."""

    path: Path
    options: Options  # with the columns that the first part settled
    rows: int

    @classmethod
    def at(cls, source: Path, options: Options) -> Self | None:
        """Reads it through once. None if it is short, has links, or is irregular in any way:
        reading it whole then does the right thing, or says what is wrong and where."""
        entries = list(source.iterdir()) if source.is_dir() else [source]
        path = entries[0] if len(entries) == 1 else source
        if can_be_divided(path, options):
            with suppress(GraphError, ValueError, OSError):
                return cls._checked(path, options)
        return None

    def parts(self) -> Iterator[Graph]:
        """In the file's order."""
        done = 0
        for part in scratch_parts(self.path):
            graph = read_with_files(part, None, self.options)[0]
            if not self.options.columns.id:
                graph = replace(graph, ids=[f"row-{done + n + 1}" for n in range(len(graph))])
            done += len(graph)
            yield graph

    @classmethod
    def _checked(cls, path: Path, options: Options) -> Self | None:
        hashes: list[Indices] = []  # of the ids: all that grows with the file, by 8 bytes a row
        for part in scratch_parts(path):
            seen = preview_with(part, None, options)
            if not hashes:
                options = _settled(options, seen.columns)
            roles = ("id", "title", "text")
            is_alike = all(seen.columns.names(r) == options.columns.names(r) for r in roles)
            if not is_alike or seen.header_row not in (None, 1) or seen.edges is not None:
                return None
            graph = read_with_files(part, None, options)[0]
            if len(graph.edges) or graph.outside_links:
                return None
            hashes.append(np.fromiter(map(hash, graph.ids), np.int64, len(graph)))
        if not hashes:
            return None
        ids = np.concatenate(hashes)
        ids.sort()
        has_repeats = options.columns.id and (ids[1:] == ids[:-1]).any()
        return None if has_repeats else cls(path, options, len(ids))


def _settled(options: Options, found: Columns) -> Options:
    named = {role: name for role, name in asdict(found).items() if name}
    return replace(options, columns=replace(options.columns, **named))


def can_be_divided(path: Path, options: Options) -> bool:
    """Whether `scratch_parts` knows such a file."""
    is_known = path.suffix.lower() in (*_DELIMITED, *_LINES, *_PARQUET)
    return is_known and path.is_file() and options.header_row in (None, 1) and not options.sheet


def scratch_parts(path: Path) -> Iterator[Path]:
    """One scratch file, which holds each part in turn. A file of one part gives none."""
    is_parquet = path.suffix.lower() in _PARQUET
    with TemporaryDirectory() as scratch:
        part = Path(scratch, path.name)
        yield from (_parquet_parts if is_parquet else _text_parts)(path, part)


def _text_parts(path: Path, part: Path) -> Iterator[Path]:
    if path.stat().st_size <= PART_BYTES:
        return
    is_delimited = path.suffix.lower() in _DELIMITED
    with path.open("rb") as file:
        header = file.readline() if is_delimited else b""
        if b"\0" in header:  # UTF-16, whose lines do not end at a byte
            return
        while lines := file.readlines(PART_BYTES):
            quotes = sum(line.count(b'"') for line in lines) if is_delimited else 0
            extra = 0
            # A quoted cell may hold line breaks. A lone quote, as in 5" disk, never closes.
            while quotes % 2 and extra < PART_BYTES and (line := file.readline()):
                lines.append(line)
                quotes, extra = quotes + line.count(b'"'), extra + len(line)
            part.write_bytes(b"".join([header, *lines]))
            yield part


def _parquet_parts(path: Path, part: Path) -> Iterator[Path]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with pq.ParquetFile(path, buffer_size=PART_BYTES, pre_buffer=False) as file:
        if file.metadata.num_rows <= PART_ROWS:
            return
        for batch in file.iter_batches(PART_ROWS, use_threads=False):
            pq.write_table(pa.Table.from_batches([batch], file.schema_arrow), part)
            yield part
