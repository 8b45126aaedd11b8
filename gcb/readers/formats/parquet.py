"""Parquet files."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gcb.readers.formats.files import opening, refuse_large
from gcb.readers.formats.frames import frame_table
from gcb.readers.options import Options
from gcb.readers.sheets import Request, Sheet
from gcb.readers.table import Table

_BATCH_ROWS = 65_536
_UNFORESEEABLE_BATCH_ROWS = 64  # where a value's size shows only once it is decoded
_LONG_TEXT = 200  # bytes; shorter ones may as well be repeated in memory


def sheets_of(path: Path, options: Options) -> list[Sheet]:
    """The file's one table."""
    return [Sheet(path.stem, path.name, partial(_read, path))]


def _read(path: Path, request: Request) -> Table:
    with opening(path, "Parquet"):
        metadata = pq.read_metadata(path)
        groups = [metadata.row_group(n) for n in range(metadata.num_row_groups)]
        refuse_large(path.name, sum(group.total_byte_size for group in groups))
        schema = metadata.schema.to_arrow_schema()
        columns: list[list[pa.Array]] = [[] for _ in schema]
        size = 0
        for batch in _batches(path, groups, request.most):
            size += sum(map(_unpacked_size, batch.columns))
            refuse_large(path.name, size)
            for chunks, chunk in zip(columns, batch.columns, strict=True):
                chunks.append(_compact(chunk))
        table = pa.Table.from_arrays(list(map(_column, columns, schema.types)), schema.names)
        table = table.replace_schema_metadata(metadata.metadata)
        frame = table.to_pandas(types_mapper=_pandas_type)
        for name, classes in _class_names(metadata.metadata or {}).items():
            if name in frame:
                frame[name] = [_named(cell, classes) for cell in table[name].to_pylist()]
    return frame_table(path.name, frame)


def _batches(path: Path, groups: list[Any], most: int) -> Iterator[pa.RecordBatch]:
    """With texts left in their dictionaries, where a long one that is repeated takes no room."""
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    encodings: dict[str, set[str]] = {}
    for chunk in chunks:
        if chunk.physical_type == "BYTE_ARRAY":
            encodings.setdefault(chunk.path_in_schema, set()).update(chunk.encodings)
    coded = [name for name, used in encodings.items() if not any("DELTA" in e for e in used)]
    coded = _with_long_entries(path, groups, coded)
    shares_prefixes = any("DELTA_BYTE_ARRAY" in used for used in encodings.values())
    size = min(most, _UNFORESEEABLE_BATCH_ROWS if shares_prefixes else _BATCH_ROWS)
    with pq.ParquetFile(path, read_dictionary=coded) as file:
        for group in range(len(groups)):
            for batch in file.iter_batches(size, [group]):
                yield batch.slice(0, most)
                if (most := most - len(batch)) <= 0:
                    return


def _with_long_entries(path: Path, groups: list[Any], columns: list[str]) -> list[str]:
    """The columns that could unfold to far more than they store; the others are read faster plain.

    The first row of a group brings the whole of its dictionary.
    """
    flat = [name for name in columns if "." not in name]
    most, stored = dict.fromkeys(flat, 0), dict.fromkeys(flat, 0)
    with pq.ParquetFile(path, read_dictionary=flat) as file:
        for number, group in enumerate(groups):
            first = next(file.iter_batches(1, [number], flat), None)
            for chunk in map(group.column, range(group.num_columns)):
                if first is not None and (name := chunk.path_in_schema) in flat:
                    entries = getattr(first[name], "dictionary", first[name]).cast(
                        pa.large_binary()
                    )
                    most[name] += (pc.max(pc.binary_length(entries)).as_py() or 0) * group.num_rows
                    stored[name] += chunk.total_uncompressed_size
    harmless = _LONG_TEXT * sum(group.num_rows for group in groups)
    return [n for n in columns if n not in flat or most[n] > max(harmless, 4 * stored[n])]


def _unpacked_size(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type) and _is_text(cells.type.value_type):
        return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)
    if pa.types.is_struct(cells.type):
        return sum(map(_unpacked_size, cells.flatten()))
    if pa.types.is_list(cells.type) or pa.types.is_large_list(cells.type):
        return _unpacked_size(cells.flatten())
    return int(cells.nbytes)


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


def _compact(cells: pa.Array) -> pa.Array:
    """Texts stay in a dictionary only if they are long and repeat."""
    is_small_batch = len(cells) <= _UNFORESEEABLE_BATCH_ROWS
    if is_small_batch and _is_text(cells.type) and cells.nbytes > _LONG_TEXT * len(cells):
        cells = cells.dictionary_encode()
    if not pa.types.is_dictionary(cells.type):
        return cells
    repeats = _unpacked_size(cells) > max(_LONG_TEXT * len(cells), 2 * cells.dictionary.nbytes)
    return cells if repeats else cells.dictionary_decode()


def _column(chunks: list[pa.Array], kind: pa.DataType) -> pa.ChunkedArray:
    if any(pa.types.is_dictionary(chunk.type) for chunk in chunks):
        return pa.chunked_array([chunk.dictionary_encode() for chunk in chunks])
    return pa.chunked_array(chunks, None if chunks else kind)


def _pandas_type(kind: pa.DataType) -> pd.ArrowDtype | None:
    return None if pa.types.is_dictionary(kind) else pd.ArrowDtype(kind)


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """For each column of class numbers, the names that Hugging Face's `datasets` keeps for it."""
    features = json.loads(metadata.get(b"huggingface", b"{}")).get("info", {}).get("features") or {}
    names = {}
    for column, feature in features.items():
        item = feature[0] if isinstance(feature, list) else feature.get("feature", feature)
        if isinstance(item, dict) and item.get("_type") == "ClassLabel" and item.get("names"):
            names[column] = item["names"]
    return names


def _named(cell: object, classes: list[str]) -> object:
    if isinstance(cell, list):
        return [_named(item, classes) for item in cell]
    return classes[cell] if isinstance(cell, int) and 0 <= cell < len(classes) else cell
