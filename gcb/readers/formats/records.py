"""Tables whose columns have names and types of their own: JSON Lines, Parquet and DataFrames."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.formats.files import Options, opening, refuse_large
from gcb.readers.table import Table, Tables, as_text, batches, table_of

_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")


def read_json(path: Path, options: Options, most: int) -> Table:
    """JSON Lines, or a JSON array of the same records."""
    with opening(path, "JSON"):
        text = path.read_text(options.encoding_of(path))
        parts = [_frame(batch) for batch in batches(islice(_records(text, path.name), most))]
    return table_of(path.name, pd.concat(parts) if parts else pd.DataFrame(), "record")


def _records(text: str, name: str) -> Iterator[dict[str, object]]:
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)  # digits as written
    end = 0
    while (gap := _BETWEEN_RECORDS.match(text, end)) and gap.end() < len(text):
        value, end = decoder.raw_decode(text, gap.end())
        for record in value if isinstance(value, list) else [value]:
            if not isinstance(record, dict):
                line = text.count("\n", 0, gap.end()) + 1
                raise GraphError(
                    f"{name}, line {line}: each record must be an object with named fields, such "
                    'as {"id": "a", "text": "..."} or {"source": "a", "target": "b"}.'
                )
            yield record


def _frame(records: list[dict[str, object]]) -> pd.DataFrame:
    """Keys that differ only in case or spaces around them are one column."""
    typed = pd.DataFrame(records, dtype=object)
    columns: dict[str, pd.Series] = {}
    for key in typed:
        name, cells = key.strip().lower(), as_text(typed[key])
        columns[name] = columns[name].mask(columns[name] == "", cells) if name in columns else cells
    return pd.DataFrame(columns)


def read_parquet(path: Path, options: Options, most: int) -> Table:
    """One file, or a folder of parts as Spark writes them."""
    import pyarrow.dataset

    with opening(path, "Parquet"):
        data = pyarrow.dataset.dataset(path, format="parquet")
        groups = [group for part in data.get_fragments() for group in part.row_groups]
        refuse_large(path.name, sum(group.total_byte_size for group in groups))
        frame = data.head(most).to_pandas(types_mapper=pd.ArrowDtype)
    return _frame_table(path.name, frame)


def frame_tables(nodes: pd.DataFrame, edges: pd.DataFrame | None) -> Tables:
    return Tables(
        _frame_table("node table", nodes, numbered=edges is not None),
        None if edges is None else _frame_table("edge table", edges),
    )


def _frame_table(name: str, frame: pd.DataFrame, *, numbered: bool = False) -> Table:
    """The index counts as a column, unless it only numbers the rows and that is not asked for."""
    if not isinstance(frame, pd.DataFrame):
        raise GraphError(f"The {name} must be a pandas DataFrame, not a {type(frame).__name__}.")
    numbers = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index.dtype)
    only_counts = numbers and frame.index.equals(pd.RangeIndex(len(frame)))
    if (only_counts and not numbered) or any(n in frame.columns for n in frame.index.names):
        return table_of(name, frame)
    table = table_of(name, frame.reset_index(allow_duplicates=True))
    return table if numbers else replace(table, index_column=table.columns[0])
