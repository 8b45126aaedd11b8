"""Attaching new nodes to a model's stored graph."""

import numpy as np

from gcb.graph.graph import UNLABELLED, Graph, Rows, undirected


def links_to_stored(new: Graph, stored: Graph) -> list[tuple[int, int]]:
    """(new row, stored row) for each link to an id that only the stored graph has."""
    return [(row, stored.row_of[node]) for row, node in new.outside_links if node in stored.row_of]


def joined(new: Graph, stored: Graph, links: list[tuple[int, int]]) -> tuple[Graph, Rows]:
    """The new nodes and then the stored ones, and the stored rows that those are.

    A new node that reaches the stored graph and has a stored node's id is that node, sent again:
    it has its new text, and its stored links too. Any other may share an id by chance.
    """
    from scipy.sparse.csgraph import connected_components

    across = np.array(links, np.int64)
    _, component = connected_components(new.adjacency, directed=False)
    attached = np.flatnonzero(np.isin(component, component[across[:, 0]])).tolist()
    place = np.full(len(stored), -1)
    for row in attached:
        if (same := stored.row_of.get(new.ids[row])) is not None:
            place[same] = row
    others = np.flatnonzero(place < 0)
    place[others] = len(new) + np.arange(len(others))
    across[:, 1] = place[across[:, 1]]
    kept = others.tolist()
    graph = Graph(
        ids=new.ids + [stored.ids[row] for row in kept],
        titles=new.titles + [stored.titles[row] for row in kept],
        texts=new.texts + [stored.texts[row] for row in kept],
        labels=np.full(len(new) + len(kept), UNLABELLED),
        classes=(),
        edges=undirected(np.concatenate([new.edges, across, place[stored.edges]])),
    )
    return graph, others
