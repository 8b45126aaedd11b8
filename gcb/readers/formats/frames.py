"""pandas DataFrames."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from gcb.errors import GraphError
from gcb.readers.formats.nesting import flattened, holds_objects, plain_names
from gcb.readers.table import Table, Tables, as_text, table_of


def frame_tables(nodes: pd.DataFrame, edges: pd.DataFrame | None) -> Tables:
    """A graph's tables from a DataFrame each."""
    return Tables(
        frame_table("node table", nodes, numbered=edges is not None),
        None if edges is None else frame_table("edge table", edges),
    )


def frame_table(name: str, frame: pd.DataFrame, *, numbered: bool = False) -> Table:
    """The index counts as a column, unless it only numbers the rows and that is not asked for."""
    if not isinstance(frame, pd.DataFrame):
        raise GraphError(f"The {name} must be a pandas DataFrame, not a {type(frame).__name__}.")
    numbers = frame.index.names == [None] and pd.api.types.is_integer_dtype(frame.index.dtype)
    only_counts = numbers and frame.index.equals(pd.RangeIndex(len(frame)))
    if (only_counts and not numbered) or any(n in frame.columns for n in frame.index.names):
        return _unnested(table_of(name, frame))
    table = _unnested(table_of(name, frame.reset_index(allow_duplicates=True)))
    return table if numbers else replace(table, index_column=table.columns[0])


def merged_by_name(frame: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    """With columns renamed; where several get one name, the first filled cell counts."""
    columns: dict[str, pd.Series] = {}
    for column, name in names.items():
        if name in columns:
            earlier = as_text(columns[name])
            columns[name] = earlier.mask(earlier == "", as_text(frame[column]))
        else:
            columns[name] = frame[column]
    return pd.DataFrame(columns, frame.index)


def _unnested(table: Table) -> Table:
    nested = [name for name in table.columns if _is_nested(table.frame[name])]
    if not nested:
        return table
    rows = zip(*(table.frame[name].tolist() for name in nested), strict=True)
    records = [flattened(dict(zip(nested, row, strict=True))) for row in rows]
    fields = pd.DataFrame(records, table.frame.index, dtype=object)
    frame = table.frame.drop(columns=[*nested, *fields.columns], errors="ignore").join(fields)
    return replace(table, frame=merged_by_name(frame, plain_names(list(frame.columns))))


def _is_nested(cells: pd.Series) -> bool:
    if isinstance(cells.dtype, pd.ArrowDtype):
        kind = cells.dtype.pyarrow_dtype
        return bool(pa.types.is_struct(getattr(kind, "value_type", kind)))
    return cells.dtype == object and holds_objects(cells)
