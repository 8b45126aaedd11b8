"""The ego-net as a Plotly figure."""

from collections import defaultdict
from functools import lru_cache
from html import escape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcb.explain.classes import classes_given
from gcb.explain.explanation import Explanation
from gcb.explain.neighbourhood import Neighbourhood
from gcb.graph.graph import JOINER, Graph
from gcb.views.link_lines import link_traces, link_words
from gcb.views.palette import NO_CLASS, class_mark
from gcb.views.templates import NUMBERED, heading, share

Figure = dict[str, Any]  # Plotly's JSON form; validating a go.Figure costs more than a click may
_HIDDEN_AXIS = {"visible": False, "fixedrange": True, "range": [-1.16, 1.16]}


@lru_cache(maxsize=256)
def _layout(
    hops: tuple[int, ...], edges: tuple[tuple[int, int], ...], has_arrows: bool
) -> NDArray[np.float64]:
    """Springs, started from rings so that a neighbour's own neighbours end up behind it."""
    import networkx as nx

    if len(hops) == 1:
        return np.zeros((1, 2))
    network = nx.Graph(edges)
    children = defaultdict(list)
    for at, hop in enumerate(hops):
        if hop == 2:
            children[min(other for other in network[at] if hops[other] == 1)].append(at)
    order = []
    for parent in (at for at, hop in enumerate(hops) if hop == 1):
        middle = len(children[parent]) // 2
        order += [*children[parent][:middle], parent, *children[parent][middle:]]
    ring = nx.circular_layout(order) if len(order) > 1 else {order[0]: np.array([1.0, 0.0])}
    start = {0: np.zeros(2)} | {node: ring[node] * hops[node] / 2 for node in order}
    # Dense ego-nets collapse under their own springs; only the tree to the centre pulls.
    tree = nx.Graph([(0, at) for at, hop in enumerate(hops) if hop == 1])
    tree.add_edges_from((parent, child) for parent, own in children.items() for child in own)
    spots = nx.spring_layout(
        tree, pos=start, fixed=[0], k=1.5 / len(hops) ** 0.5, iterations=15, seed=0
    )
    points = np.array([spots[at] for at in range(len(hops))])
    if has_arrows:  # the springs would pull a neighbour too close for its link to be read
        distances = np.hypot(*points[1:].T).clip(min=1e-6)
        least = np.where(np.equal(hops[1:], 1), 0.55, 0.85) * distances.max()
        points[1:] *= (np.maximum(distances, least) / distances)[:, None]
    low, high = points.min(axis=0), points.max(axis=0)
    scaled: NDArray[np.float64] = (2 * points - low - high) / np.maximum(high - low, 0.8)
    return scaled.round(3)


def predicted_classes(explanation: Explanation, shown: Neighbourhood) -> list[list[int]]:
    """Of each drawn node, the surest first."""
    stored = (classes_given(explanation.classified, row) for row in shown.rows[1:].tolist())
    return [explanation.given, *stored]


def link_types(graph: Graph) -> list[str]:
    return [] if graph.arcs is None else list(dict.fromkeys(name for name, _ in graph.arcs.types))


def _weights(shown: Neighbourhood) -> NDArray[np.floating]:
    values = shown.influence if shown.shares is None else shown.shares
    weights: NDArray[np.floating] = np.abs(np.nan_to_num(values))
    return weights


def main_first(shown: Neighbourhood) -> list[int]:
    """The neighbours' positions in `shown.rows`, the largest in the figure first."""
    order: list[int] = (1 + np.argsort(-_weights(shown)[1:], kind="stable")).tolist()
    return order


def ego_figure(explanation: Explanation, shown: Neighbourhood) -> Figure:
    """Coloured by predicted class; sized by share of the selected concept, or else by influence."""
    graph, classes = explanation.classified.graph, explanation.classified.classes
    points = _layout(tuple(shown.hops), shown.edges, bool(shown.links))
    predicted = predicted_classes(explanation, shown)
    marks = [class_mark(own[0]) if own else NO_CLASS for own in predicted]
    weight = _weights(shown)
    # The centre can outweigh its neighbours a hundredfold, which would leave them all alike.
    largest = min(weight.max(), 3 * weight[1:].max(initial=0))
    sizes = 6 + 24 * np.sqrt((weight / max(largest, 1e-12)).clip(max=1))
    sizes[0] = max(sizes[0], 14)
    symbols = [mark.shape for mark in marks]
    # A second class is drawn as a ring.
    rings = {at: class_mark(own[1]).colour for at, own in enumerate(predicted) if own[1:]}
    sizes[list(rings)] = sizes[list(rings)].clip(min=10)
    rings = {0: "rgba(130,130,140,0.9)"} | rings
    sizes = np.where(list(map(bool, predicted)), sizes, sizes.clip(max=16))  # a cross looks larger

    # Plotly reads tags and entities in text, so users' text is escaped.
    titles = ["This node", *(heading(graph, row, 70) for row in shown.rows[1:].tolist())]
    names = [JOINER.join(classes[index] for index in own) or "no class" for own in predicted]
    hover = [
        f"<b>{escape(title, False)}</b><br>predicted: {escape(name, False)}"
        for title, name in zip(titles, names, strict=True)
    ]
    for (start, at), link in shown.links.items():
        if start == 0:
            hover[at] += f"<br>{escape(link_words(link), False)}"
            if not link.weight:
                symbols[at], sizes[at] = f"{symbols[at]}-open", max(sizes[at], 10)
                rings[at] = marks[at].colour
    # A point whose label is empty would not get one back at Plotly's next redraw.
    labels = ["this node"] + [" "] * (len(points) - 1)
    if shown.shares is not None:
        for at in np.flatnonzero(~np.isnan(shown.shares)).tolist():
            hover[at] += f"<br>supplies {share(shown.shares[at])} of the selected concept"
        labels[0] += f" {share(shown.shares[0])}" if weight[0] else ""
    for number, place in enumerate(main_first(shown)[:NUMBERED], 1):
        labels[place] = f"<b>{number}</b>"

    nodes = {
        "type": "scatter",
        "mode": "markers+text",
        "x": points[:, 0].tolist(),
        "y": points[:, 1].tolist(),
        "text": labels,
        # On the side away from the node, which would otherwise cover a near neighbour's number.
        "textposition": ["top center" if y > points[0, 1] else "bottom center" for _, y in points],
        "hovertext": hover,
        "hoverinfo": "text",
        "cliponaxis": False,
        "customdata": [None, *(["go", graph.ids[row]] for row in shown.rows[1:].tolist())],
        "marker": {
            "size": sizes.round(1).tolist(),
            "color": [mark.colour for mark in marks],
            "symbol": symbols,
            "opacity": 1,
            "line": {
                "width": [3 * (at in rings) for at in range(len(points))],
                "color": [rings.get(at, mark.colour) for at, mark in enumerate(marks)],
            },
        },
    }
    return {
        "data": [*link_traces(shown, points, link_types(graph)), nodes],
        "layout": {
            "xaxis": _HIDDEN_AXIS,
            "yaxis": _HIDDEN_AXIS,
            "margin": {"l": 8, "r": 8, "t": 12, "b": 12},
            "showlegend": False,
            "hovermode": "closest",
            "dragmode": False,
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
        },
    }
