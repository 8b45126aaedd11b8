"""The columns of a node table that are kept: as facts for a model, or only to be carried along."""

from dataclasses import dataclass, field

import pandas as pd

from gcb.errors import GraphError
from gcb.graph.cells import Cells
from gcb.readers.cell_values import cells_of
from gcb.readers.columns import asked_for, matching
from gcb.readers.label_columns import joined_cells
from gcb.readers.options import Options
from gcb.readers.table import Table
from gcb.wording import listed


@dataclass(frozen=True)
class Kept:
    """The table's column for each name that a graph keeps one under."""

    facts: dict[str, str] = field(default_factory=dict)
    carried: dict[str, str] = field(default_factory=dict)


def kept_columns(nodes: Table, options: Options) -> Kept:
    """A model's facts keep the model's spelling, and any other column the table's."""
    facts = {}
    for name in options.model_facts:
        if not (found := matching(name, nodes.columns)):
            raise GraphError(
                f"{nodes.name} has no column {name!r}, which the model reads; "
                f"{nodes.columns_found}. Add it, with empty cells where it is not known."
            )
        facts[name] = _only(found, name, nodes)

    def asked(role: str, what: str) -> dict[str, str]:
        names = options.columns.names(role)
        found = [_only(asked_for(n, nodes.columns, what, nodes.name), n, nodes) for n in names]
        return {column: column for column in found if column not in facts.values()}

    facts |= asked("facts", "facts")
    return Kept(facts, asked("carry", "carried values"))


def read_cells(nodes: Table, column: str) -> Cells:
    """Columns under one repeated header are a list."""
    columns = nodes.repeats_of(column)
    cells = [_as_shown(nodes, name) for name in columns]
    return cells_of((cells[0] if len(cells) == 1 else joined_cells(cells)).tolist())


def _only(found: list[str], wanted: str, nodes: Table) -> str:
    if not set(found) <= set(nodes.repeats_of(found[0])):
        raise GraphError(
            f"{nodes.name}: any of {listed(found, 10)} could be {wanted!r}. Spell it as the table "
            "does."
        )
    return found[0]


def _as_shown(nodes: Table, column: str) -> pd.Series:
    cells = nodes.frame[column]
    if getattr(cells.dtype, "numpy_dtype", cells.dtype) == "float32":  # 0.1, not 0.10000000149
        return cells.astype("float32").astype("str").fillna("")
    return nodes.names(column)
