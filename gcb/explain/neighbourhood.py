"""The part of an ego-net that is worth drawing."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcb.bottleneck.link_weights import LinkKind, kinds_between
from gcb.explain.explanation import Explanation
from gcb.graph.egonet import NEW_NODE, neighbours
from gcb.graph.graph import Rows

MOST_SHOWN = 30
_MOST_WITH_ARROWS = 22  # which need room between the nodes
_MOST_WEIGHED = 4000  # of a giant hub's ego-net, only the nodes that supply most can lead
_MAIN_SOURCES = 5
_IDLE_SHOWN = 5  # direct neighbours whose link counts for nothing, even where room is short


class Link(NamedTuple):
    """An edge as its end nearer to the node sees it."""

    near: int  # that end's position
    kinds: list[LinkKind]  # the weightiest first
    weight: float  # how much the other end counts for it; 1 for a plain link


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    """The nodes to draw, and a value of each kind for each."""

    rows: Rows  # the node first
    hops: list[int]
    edges: tuple[tuple[int, int], ...]  # between positions in `rows`
    links: dict[tuple[int, int], Link]  # of each edge; empty where links are plain
    influence: NDArray[np.float32]  # on the concepts behind the prediction
    shares: NDArray[np.float64] | None  # of the selected concept; NaN where it was not measured
    left_out: int


def neighbourhood(explanation: Explanation, concept: str | None = None) -> Neighbourhood:
    """The most influential nodes within two hops, and the main sources of `concept`."""
    focus, graph = explanation.focus, explanation.classified.graph
    weights = explanation.classified.bottleneck.link_weights
    rows, influence = _influence(explanation)
    order = 1 + np.argsort(-influence[1:], kind="stable")
    wanted = rows[order].tolist()
    sourced, most = None, MOST_SHOWN if graph.arcs is None else _MOST_WITH_ARROWS
    if concept is not None and explanation.classified.column_of(concept):
        concept = None  # no neighbour supplies it
    if concept is not None and (main := explanation.sources(concept, _MAIN_SOURCES)):
        sourced = explanation.shares(concept)
        needed = [graph.row(node) for node, _ in main if node != explanation.node]
        if not set(needed) <= set(wanted[: most // 2]) and len(wanted) >= most:
            wanted = needed + wanted

    idle = np.setdiff1d(focus.first_hop, focus.reach_by(weights)[0]).tolist()
    if idle := [row for row in idle[:most] if row not in wanted[: most // 2]]:
        at = most // 2  # those before them may each bring a bridge
        wanted = wanted[:at] + idle[:_IDLE_SHOWN] + wanted[at:] + idle[_IDLE_SHOWN:]

    is_first = np.zeros(len(graph), bool)
    is_first[focus.first_hop] = True
    shown = {focus.row: 0}
    for row in wanted:
        if len(shown) >= most:
            break
        if not is_first[row]:
            linked = neighbours(graph.adjacency, row)
            bridges = linked[is_first[linked]]
            if weights.kinds:
                bridges = _carrying(explanation, bridges, row)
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
        links=_links(explanation, kept, hops, edges),
        influence=np.nan_to_num(_values_at(kept, rows, influence)).astype(np.float32),
        shares=None if sourced is None else _values_at(kept, sourced[0], sourced[1]),
        left_out=len(focus.reach[0]) - len(kept),
    )


def _carrying(explanation: Explanation, bridges: Rows, row: int) -> Rows:
    """Those of the direct neighbours through which `row` counts, or all if there is none."""
    ends = np.full(len(bridges), explanation.focus.row), np.full(len(bridges), row)
    carried = _weights(explanation, ends[0], bridges) * _weights(explanation, bridges, ends[1])
    return bridges[carried > 0] if carried.any() else bridges


def _weights(explanation: Explanation, near: Rows, far: Rows) -> NDArray[np.float64]:
    """How much each of `far` counts for the node at its place in `near`."""
    fitted = explanation.classified.bottleneck
    stored = explanation.classified.embedded.links_by(fitted.link_weights).adjacency
    weights = np.where(near == NEW_NODE, fitted.link_weights.usual, stored[near.clip(min=0), far])
    return np.asarray(weights * (fitted.own_weight != 1), np.float64)


def _links(
    explanation: Explanation, rows: Rows, hops: list[int], edges: list[tuple[int, int]]
) -> dict[tuple[int, int], Link]:
    graph, weights = explanation.classified.graph, explanation.classified.bottleneck.link_weights
    if graph.arcs is None or not edges:
        return {}
    ends = np.array([sorted(edge, key=hops.__getitem__) for edge in edges])
    counted, links = _weights(explanation, *rows[ends].T).tolist(), {}
    for edge, (near, far), weight in zip(edges, ends.tolist(), counted, strict=True):
        row, other = int(rows[near]), int(rows[far])
        kinds = [] if row == NEW_NODE else kinds_between(graph, row, other)
        links[edge] = Link(near, sorted(kinds, key=weights.of, reverse=True), weight)
    return links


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
