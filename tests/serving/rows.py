"""Model-written new rows for the topic graph: familiar ones, and a subject that it lacks."""

from dataclasses import replace

import numpy as np

from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import undirected
from tests.samples import topic_graph

_LAW = ["court ruling", "patent lawsuit", "tax fraud", "jury verdict"]


def next_month(unseen=0, per_class=12):
    """Ids m0, m1, ...; then `unseen` rows of the class Law, which have no links."""
    graph = topic_graph(per_class, seed=5)
    texts = [
        f"The {_LAW[row % 4]} went to the supreme court, where lawyers argued for {row} days."
        for row in range(unseen)
    ]
    return replace(
        graph,
        ids=[f"m{row}" for row in range(len(graph) + unseen)],
        titles=[f"Later {title}" for title in graph.titles] + [""] * unseen,
        texts=graph.texts + texts,
        labels=np.append(graph.labels, np.full(unseen, 3)),
        classes=(*graph.classes, "Law"),
        name="next month",
    )


def linked_to_stored(graph):
    """Every third row also links to a stored node, and one to an unknown id."""
    links = [OutsideLink(row, f"n{row}") for row in range(0, len(graph), 3)]
    return replace(graph, outside_links=[*links, OutsideLink(1, "nobody")])


def unlinked(graph):
    return replace(graph, edges=undirected([]))
