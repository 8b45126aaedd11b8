"""What only some graphs have, as the file holds it: label sets, typed links and kept columns."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from gcb.graph.arcs import Arcs
from gcb.graph.cells import Cells
from gcb.graph.graph import Graph, undirected
from gcb.storage.manifest import Manifest

_SETS = ("label_sets", "unasked")
_VALUES, _ITEMS = TypeAdapter(tuple[str, ...]), TypeAdapter(tuple[tuple[str, ...], ...])


def described(graph: Graph) -> dict[str, Any]:
    """Their fields of the manifest."""
    types = () if graph.arcs is None else graph.arcs.types
    return {"link_types": types, "columns": tuple(graph.columns), "facts": graph.facts}


def arrays_of(graph: Graph) -> dict[str, NDArray[Any]]:
    """Only those that the graph has."""
    arrays: dict[str, NDArray[Any] | None] = {name: getattr(graph, name) for name in _SETS}
    if graph.arcs is not None:
        arrays |= {
            f"arcs/{part}": getattr(graph.arcs, part) for part in ("ends", "of_type", "weights")
        }
    arrays |= {f"columns/{at}": cells.codes for at, cells in enumerate(graph.columns.values())}
    return {name: array for name, array in arrays.items() if array is not None}


def strings_of(graph: Graph) -> dict[str, object]:
    """The JSON members of the kept columns, by name."""
    return {
        f"columns/{at}-{part}.json": getattr(cells, part)
        for at, cells in enumerate(graph.columns.values())
        for part in ("values", "items")
    }


def fields(
    manifest: Manifest, arrays: Mapping[str, NDArray[Any]], strings: Callable[[str], Any]
) -> dict[str, Any]:
    """Those of a `Graph`."""
    columns = {
        name: Cells(
            arrays[f"columns/{at}"].astype(np.int32),
            _VALUES.validate_python(strings(f"columns/{at}-values.json")),
            _ITEMS.validate_python(strings(f"columns/{at}-items.json")),
        )
        for at, name in enumerate(manifest.columns)
    }
    found: dict[str, Any] = {"columns": columns, "facts": manifest.facts}
    found |= {name: arrays[name].astype(bool) for name in _SETS if name in arrays}
    if "arcs/ends" in arrays:
        found["arcs"] = Arcs(
            arrays["arcs/ends"].astype(np.int32),
            arrays["arcs/of_type"].astype(np.int16),
            manifest.link_types,
            arrays["arcs/weights"].astype(np.float32) if "arcs/weights" in arrays else None,
        )
    return found


def fit_together(graph: Graph) -> bool:
    """Whether these parts agree with the rest of a graph."""
    sets, nodes = graph.label_sets, len(graph)
    return (
        (sets is None or sets.shape == (nodes, len(graph.classes)))
        and (graph.unasked is None or (sets is not None and graph.unasked.shape == sets.shape))
        and set(graph.facts) <= graph.columns.keys()
        and all(_has_every_node(cells, nodes) for cells in graph.columns.values())
        and (graph.arcs is None or _has_the_edges(graph.arcs, graph))
    )


def _has_every_node(cells: Cells, nodes: int) -> bool:
    is_known = ((cells.codes >= 0) & (cells.codes < len(cells.values))).all()
    return (
        cells.codes.shape == (nodes,) and bool(is_known) and len(cells.values) == len(cells.items)
    )


def _has_the_edges(arcs: Arcs, graph: Graph) -> bool:
    weights = np.ones(len(arcs)) if arcs.weights is None else arcs.weights
    return bool(
        arcs.ends.shape == (len(arcs), 2)
        and arcs.of_type.shape == weights.shape == (len(arcs),)
        and ((arcs.of_type >= 0) & (arcs.of_type < len(arcs.types))).all()
        and not (weights <= 0).any()
        and (arcs.ends[:, 0] != arcs.ends[:, 1]).all()
        and np.array_equal(undirected(arcs.ends), graph.edges)
    )
