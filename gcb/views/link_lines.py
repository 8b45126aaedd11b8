"""The ego-net's links as Plotly traces: a dash for the type, an arrow, and width for the weight."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcb.explain.link_words import kind_title
from gcb.explain.neighbourhood import Link, Neighbourhood

Trace = dict[str, Any]
Edge = tuple[int, int]
# Lengths of strokes and gaps in pixels. Colours are taken by the classes.
_DASHES = ((), (9, 4), (2, 3), (11, 3, 2, 3), (18, 4), (5, 7), (9, 3, 2, 3, 2, 3))
_MANY = 60  # links among the neighbours; so many are drawn paler
_MOST_ARROWS = 30  # among the neighbours
_ALONG = 0.65  # of a link, where its arrow stands: a large node would cover one at the end


def dashes(shown: Neighbourhood, types: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Of each type that is drawn. Among few `types`, each has the same dash at every node."""
    drawn = {link.kinds[0].type for link in shown.links.values() if link.kinds}
    ordered = [name for name in types if name in drawn or len(types) <= len(_DASHES)]
    return {name: _DASHES[at % len(_DASHES)] for at, name in enumerate(ordered) if name in drawn}


def link_words(link: Link) -> str:
    """Of a direct neighbour, such as "One that it depends on; counts 50%"."""
    counts = f"counts {link.weight:.0%}" if link.weight else "counts for nothing"
    titles = [kind_title(kind) for kind in link.kinds] or ["Linked directly"]
    return "; ".join([*titles, counts])


def link_traces(
    shown: Neighbourhood, points: NDArray[np.float64], types: Sequence[str]
) -> list[Trace]:
    """Those among the neighbours first, so that the node's own lie on top."""
    spokes = [edge for edge in shown.edges if edge[0] == 0]
    others = [edge for edge in shown.edges if edge[0] != 0]
    pale = 0.3 if len(others) < _MANY else 0.14
    if not shown.links:
        return [_lines(points, others, 1, pale), _lines(points, spokes, 1.5, 0.6)]
    dash_of, traces = dashes(shown, types), []
    for edges, widest, opacity, arrow in ((others, 1.4, pale, 8), (spokes, 2.6, 0.85, 12)):
        alike = defaultdict(list)
        for edge in edges:
            link = shown.links[edge]
            width = round(0.8 + (widest - 0.8) * min(link.weight, 1), 1)
            dash = dash_of[link.kinds[0].type] if link.kinds else ()
            alike[width, opacity if link.weight else opacity / 2, dash].append(edge)
        traces += [_lines(points, same, *look) for look, same in alike.items()]
        if edges is spokes or len(edges) <= _MOST_ARROWS:
            traces.append(_arrows(points, _directed(shown, edges), arrow, opacity + 0.15))
    return traces


def _directed(shown: Neighbourhood, edges: list[Edge]) -> list[Edge]:
    """From source to target."""
    found = (
        edge if (kind.direction == "out") == (shown.links[edge].near == edge[0]) else edge[::-1]
        for edge in edges
        for kind in shown.links[edge].kinds
        if kind.direction != "both"
    )
    return list(dict.fromkeys(found))


def _lines(
    points: NDArray[np.float64],
    edges: list[Edge],
    width: float,
    opacity: float,
    dash: tuple[int, ...] = (),
) -> Trace:
    x, y = (
        [value for a, b in edges for value in (axis[a], axis[b], None)]
        for axis in points.T.tolist()
    )
    line: dict[str, Any] = {"width": width, "color": _grey(opacity)}
    if dash:
        line["dash"] = ",".join(f"{length}px" for length in dash)
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}


def _arrows(points: NDArray[np.float64], edges: list[Edge], size: int, opacity: float) -> Trace:
    """Each head follows an unseen point at its source, from which Plotly takes its angle."""
    x, y = (
        [value for a, b in edges for value in (axis[a], axis[a] + _ALONG * (axis[b] - axis[a]))]
        for axis in points.T.tolist()
    )
    marker = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0, size] * len(edges),
        "color": _grey(opacity),
        "opacity": 1,
        "line": {"width": 0},
    }
    heads = {"x": x, "y": y, "marker": marker, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "markers", "name": "arrows"} | heads


def _grey(opacity: float) -> str:
    return f"rgba(130,130,140,{opacity:.3g})"
