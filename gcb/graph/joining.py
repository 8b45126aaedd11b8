"""Attaching new nodes to a model's stored graph."""

import numpy as np

from gcb.graph.graph import UNLABELLED, Graph, undirected


def links_to_stored(new: Graph, stored: Graph) -> list[tuple[int, int]]:
    """(new row, stored row) for each link to an id that only the stored graph has."""
    return [(row, stored.row_of[node]) for row, node in new.outside_links if node in stored.row_of]


def joined(new: Graph, stored: Graph, links: list[tuple[int, int]]) -> Graph:
    """The new rows, then the stored ones. Equal ids stay two nodes: they may be unrelated."""
    across = np.array(links, np.int64) + np.array([0, len(new)])
    return Graph(
        ids=new.ids + stored.ids,
        titles=new.titles + stored.titles,
        texts=new.texts + stored.texts,
        labels=np.full(len(new) + len(stored), UNLABELLED),
        classes=(),
        edges=undirected(np.concatenate([new.edges, across, stored.edges + len(new)])),
    )
