"""Node ids are text. This undoes, or names, what spreadsheets do to ids that look like numbers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from gcb.errors import GraphError
from gcb.graph.graph import Rows
from gcb.readers.table import Table, cell_text

UNKNOWN = -1
_POINT_ZERO = r"^(-?\d+)[.,]00?$"  # three zeros may be a thousand
_DECIMAL = r"-?\d+[.,]\d+"
# R and NumPy write whole numbers with exponents; spreadsheets do so from 12 digits, and round.
_EXPONENT = r"\d(\.\d+)?[eE]\+(0\d|10)"
_ROUNDED = r"\d([.,]\d+)?[eE]\+(1[1-9]|[2-9]\d)"


def without_point_zero(values: pd.Series) -> pd.Series:
    """`12.0` as `12`, unless the column has real decimals too, like the versions 1.0 and 1.1."""
    values = _without_exponent(values)
    decimals = values[values.str.fullmatch(_DECIMAL)]
    if decimals.empty or not decimals.str.fullmatch(_POINT_ZERO).all():
        return values
    return _whole(values)


def _without_exponent(values: pd.Series) -> pd.Series:
    written = values.str.fullmatch(_EXPONENT).to_numpy()
    if not written.any():
        return values
    values = values.copy()
    values[written] = [cell_text(float(value)) for value in values[written]]
    return values


def _whole(values: pd.Series) -> pd.Series:
    replaced = pc.replace_substring_regex(pa.array(_without_exponent(values)), _POINT_ZERO, r"\1")
    return pd.Series(replaced, values.index, dtype="str")


def node_ids(table: Table, column: str) -> pd.Series:
    """A column as ids."""
    written = table.names(column)
    refuse_rounded(written, table)
    ids = without_point_zero(written)
    return ids if ids is written or ids.nunique() == written.nunique() else written


def refuse_rounded(ids: pd.Series, table: Table) -> None:
    """Stop at an id whose last digits are lost."""
    rounded = ids[ids.str.fullmatch(_ROUNDED)]
    if len(rounded):
        raise GraphError(
            f"{table.place(rounded.index[0])}: the id {rounded.iloc[0]!r} is a long "
            "number that was rounded, as spreadsheets do, so its last digits are lost. Export the "
            "ids again as text."
        )


def rows_of(ends: pd.Series, ids: pd.Series) -> Rows:
    """The position in `ids` of each of `ends`, or UNKNOWN. `12` and `12.0` meet."""
    rows = _positions(ends, ids)
    if (missed := rows == UNKNOWN).any():
        rows[missed] = _positions(_whole(ends[missed]), _whole(ids))
    return rows


def are_among(few: pd.Series, ids: pd.Series) -> np.ndarray:
    """Which of a few values are ids; quick however many ids there are."""
    whole = _whole(few)
    spellings = pa.array([*few, *whole, *(whole + ".0")], pa.large_string())
    met = ids[np.asarray(pc.is_in(pa.array(ids), value_set=spellings))]
    found: np.ndarray = rows_of(few, met) != UNKNOWN
    return found


def shapes_of(values: pd.Series) -> pd.Series:
    """With each run of digits as 0, so that OPS-7 and OPS-12 are alike."""
    return values.str.replace(r"\d+", "0", regex=True)


def _positions(values: pd.Series, among: pd.Series) -> Rows:
    found = pc.index_in(pa.array(values), value_set=pa.array(among)).fill_null(UNKNOWN)
    return np.array(found, np.int64)


def near_miss(unknown: pd.Series, ids: pd.Series) -> str:
    """A sentence on an unknown id that is a node's id spelled another way, if there is one."""

    def loose(node: str) -> str:
        return re.sub(r"[\s,.']", "", node.casefold()).lstrip("0")

    suspects = {loose(end): end for end in unknown.head(1_000)}
    for node in ids.head(100_000):
        if end := suspects.get(loose(node)):
            return f" {end!r} is not the node {node!r}: ids must be spelled alike everywhere."
    return ""
