"""The part of an ego-net that is worth drawing."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcb.explain.explanation import Explanation
from gcb.graph.egonet import neighbours
from gcb.graph.graph import Rows

MOST_SHOWN = 30
_MOST_WEIGHED = 4000  # of a giant hub's ego-net, only the nodes that supply most can lead
_MAIN_SOURCES = 5


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The nodes to draw, and a value of each kind for each."""

    rows: Rows  # the node first
    hops: list[int]
    edges: tuple[tuple[int, int], ...]  # between positions in `rows`
    influence: NDArray[np.float32]  # on the concepts behind the prediction
    shares: NDArray[np.float64] | None  # of the selected concept; NaN where it was not measured
    left_out: int


def neighbourhood(explanation: Explanation, concept: str | None = None) -> Neighbourhood:
    """The most influential nodes within two hops, and the main sources of `concept`."""
    focus, graph = explanation.focus, explanation.classified.graph
    rows, influence = _influence(explanation)
    order = 1 + np.argsort(-influence[1:], kind="stable")
    wanted = rows[order].tolist()
    sourced = None
    if concept is not None and (main := explanation.sources(concept, _MAIN_SOURCES)):
        sourced = explanation.shares(concept)
        needed = [graph.row(node) for node, _ in main if node != explanation.node]
        if not set(needed) <= set(wanted[: MOST_SHOWN // 2]) and len(wanted) >= MOST_SHOWN:
            wanted = needed + wanted

    is_first = np.zeros(len(graph), bool)
    is_first[focus.first_hop] = True
    shown = {focus.row: 0}
    for row in wanted:
        if len(shown) >= MOST_SHOWN:
            break
        if not is_first[row]:
            linked = neighbours(graph.adjacency, row)
            bridges = linked[is_first[linked]]
            if not any(bridge in shown for bridge in bridges.tolist()):
                shown[int(bridges[graph.degrees[bridges].argmin()])] = 1
        shown[row] = 1 if is_first[row] else 2

    kept = np.array([focus.row, *sorted(list(shown)[1:])])
    hops = [shown[row] for row in kept.tolist()]
    edges = [(0, at) for at, hop in enumerate(hops) if hop == 1]
    for at, row in enumerate(kept[1:].tolist(), 1):
        linked = neighbours(graph.adjacency, row)
        later = at + 1 + np.flatnonzero(np.isin(kept[at + 1 :], linked, kind="sort"))
        edges += [(at, other) for other in later.tolist() if 1 in (hops[at], hops[other])]
    return Neighbourhood(
        rows=kept,
        hops=hops,
        edges=tuple(edges),
        influence=np.nan_to_num(_values_at(kept, rows, influence)).astype(np.float32),
        shares=None if sourced is None else _values_at(kept, sourced[0], sourced[1]),
        left_out=len(focus.reach[0]) - len(kept),
    )


def _influence(explanation: Explanation) -> tuple[Rows, NDArray[np.float32]]:
    """Rows, the node first, and how much each supplies of the active concepts, by their worth."""
    classified = explanation.classified
    rows, influence = explanation.trace.influence(
        classified.class_weights.max(axis=1).clip(min=0) * classified.gates
    )
    if not influence[1:].any():
        rows, influence = explanation.focus.reach
    if len(rows) > _MOST_WEIGHED:
        among = np.append(0, 1 + np.argpartition(-influence[1:], _MOST_WEIGHED - 1)[:_MOST_WEIGHED])
        return rows[among], influence[among]
    return rows, influence


def _values_at(kept: Rows, rows: Rows, values: NDArray[np.floating]) -> NDArray[np.float64]:
    hits = np.flatnonzero(np.isin(rows, kept))
    value_of = dict(zip(rows[hits].tolist(), values[hits].tolist(), strict=True))
    return np.array([value_of.get(row, np.nan) for row in kept.tolist()])
