"""Groups of nodes by the value of a kept column."""

import numpy as np

from gcb.arrays import Mask
from gcb.concepts.column_values import common_values
from gcb.concepts.facts import values_of
from gcb.errors import GraphError
from gcb.graph.cells import Cells
from gcb.graph.graph import Graph
from gcb.memo import kept_on_first_argument
from gcb.wording import listed

BLANK = ""


@kept_on_first_argument
def slices(graph: Graph, column: str) -> list[str]:
    """Its commonest values, ranges or years, and last BLANK if a cell is empty."""
    cells = _cells(graph, column)
    return common_values(cells) + [BLANK] * (BLANK in cells.values)


def in_slice(graph: Graph, column: str, value: str) -> Mask:
    """(nodes,) which have that value. One that lists several is in the slice of each."""
    cells = _cells(graph, column)
    blanks = [at for at, cell in enumerate(cells.values) if not cell]
    return np.isin(
        cells.codes, blanks if value == BLANK else values_of(cells).holding(value, cells.are_lists)
    )


def _cells(graph: Graph, column: str) -> Cells:
    if column not in graph.columns:
        known = f"it keeps {listed(graph.columns)}" if graph.columns else "it keeps none"
        raise GraphError(
            f"{graph.name} has no column {column!r}; {known}. Name it with --carry when training."
        )
    return graph.columns[column]
