"""JSON Lines, JSON arrays of records, and the tables in a single JSON object."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.formats.files import encoding_of, opening
from gcb.readers.formats.frames import merged_by_name
from gcb.readers.formats.json_shapes import Record, adjacency_records, edge_record, tables_in
from gcb.readers.formats.nesting import flattened, holds_objects, plain_names
from gcb.readers.options import Options
from gcb.readers.sheets import Request, Sheet
from gcb.readers.table import Table, as_text, batches, table_of

_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # digits as written


def sheets_of(path: Path, options: Options) -> list[Sheet]:
    """One table of the file's records, or one for each table that its objects wrap."""
    tables: dict[str, list[Record]] = {}
    with suppress(GraphError), opening(path, "JSON"):  # reading says it, if this file is needed
        tables = _wrapped_tables(path, options)
    if len(tables) < 2:
        records = next(iter(tables.values()), None)
        return [Sheet(path.stem, path.name, partial(_read_only_table, path, options, records))]
    names = {title: f"{path.name} ({title})" for title in tables}
    return [Sheet(t, names[t], partial(_table, names[t], rows)) for t, rows in tables.items()]


def _wrapped_tables(path: Path, options: Options) -> dict[str, list[Record]]:
    """Several objects of one shape are the pages of an answer."""
    with path.open(encoding=encoding_of(path, options)) as file:
        start = file.readline(2**20)
        if not start.lstrip("\ufeff \t\n").startswith("{") and start.strip():
            return {}
        with suppress(json.JSONDecodeError):  # JSON Lines show on their first line that they are
            if not tables_in(_DECODER.decode(start), is_line=path.suffix.lower() != ".json"):
                return {}
        text = start + file.read()
    tables: dict[str, list[Record]] = {}
    for _, page in _values(text):
        if not (found := tables_in(page, is_line=path.suffix.lower() in (".jsonl", ".ndjson"))):
            return {}
        for title, records in found.items():
            tables.setdefault(title, []).extend(records)
    return tables


def _read_only_table(
    path: Path, options: Options, wrapped: list[Record] | None, request: Request
) -> Table:
    if wrapped is not None and not request.of_edges:
        return _table(path.name, wrapped, request)
    with opening(path, "JSON"):
        text = path.read_text(encoding_of(path, options))
        if request.of_edges and text[:100].lstrip("\ufeff \t\r\n").startswith("{"):
            (_, first), *more = islice(_values(text), 2)
            wrapped = (not more and adjacency_records(first)) or wrapped
        return _table(path.name, wrapped or _records(text, path.name, request.of_edges), request)


def _values(text: str) -> Iterator[tuple[int, object]]:
    end = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        value, end = _DECODER.raw_decode(text, gap.end())
        yield gap.end(), value


def _records(text: str, name: str, of_edges: bool) -> Iterator[Record]:
    for start, value in _values(text):
        items = value if isinstance(value, list) else [value]
        if value is items and items and tables_in(items[0], is_line=True):  # an array of pages
            pages = [list(tables_in(page, is_line=True).values()) for page in items]
            if all(len(tables) == 1 for tables in pages):
                items = [record for (table,) in pages for record in table]
        for record in items:
            if isinstance(record, dict):
                yield record
            elif of_edges and isinstance(record, list):
                yield edge_record(record)
            else:
                line = text.count("\n", 0, start) + 1
                raise GraphError(
                    f"{name}, line {line}: each record must be an object with named fields, such "
                    'as {"id": "a", "text": "..."} or {"source": "a", "target": "b"}.'
                )


def _table(name: str, records: Iterable[Record], request: Request) -> Table:
    spellings: dict[str, str] = {}
    parts = [_frame(batch, spellings) for batch in batches(islice(records, request.most))]
    frame = pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()
    return table_of(name, merged_by_name(frame, plain_names(list(frame.columns))), "record")


def _frame(records: list[Record], spellings: dict[str, str]) -> pd.DataFrame:
    """Keys that differ only in case or spaces around them are one column, spelled as the first."""
    typed = pd.DataFrame(records, dtype=object)
    mixed = (key for key in typed if pd.api.types.infer_dtype(typed[key]) != "string")
    if any(holds_objects(typed[key]) for key in mixed):
        typed = pd.DataFrame(list(map(flattened, records)), dtype=object)
    texts = pd.DataFrame({key: as_text(typed[key]) for key in typed}, typed.index)
    names = {key: spellings.setdefault(key.strip().lower(), key.strip()) for key in typed}
    return merged_by_name(texts, names)
