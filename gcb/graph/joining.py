"""Attaching new nodes to a model's stored graph."""

from dataclasses import replace

import numpy as np

from gcb.arrays import ragged_take
from gcb.graph.graph import UNLABELLED, Graph, Rows, undirected

_HOPS_READ = 2  # the links of the last give it its degrees, and so bring a third hop along


def links_to_stored(new: Graph, stored: Graph) -> list[tuple[int, int]]:
    """(new row, stored row) for each link to an id that only the stored graph has."""
    return [
        (row, stored.row_of[node]) for row, node, *_ in new.outside_links if node in stored.row_of
    ]


def with_classes_first(graph: Graph, first: tuple[str, ...]) -> Graph:
    """With its labels renumbered so that its classes start with these, and without a split.

    A label that differs from one of them only in letter case is that class.
    """
    number = {name.casefold(): at for at, name in enumerate(first)}
    number |= {name: at for at, name in enumerate(first)}
    others = [name for name in graph.classes if not {name, name.casefold()} & number.keys()]
    number |= {name: len(first) + at for at, name in enumerate(others)}
    numbers = [number[name if name in number else name.casefold()] for name in graph.classes]
    labels = np.array([*numbers, UNLABELLED], np.int64)[graph.labels]
    plain = replace(graph, label_sets=None, split=None, unscored=None, class_meanings=())
    return replace(plain, labels=labels, classes=(*first, *others))


def joined(new: Graph, stored: Graph, links: list[tuple[int, int]]) -> tuple[Graph, Rows]:
    """The new nodes and then the stored ones near them, and the stored rows that those are.

    The classes of `new` start with the stored ones. A new node that reaches the stored graph and
    has a stored node's id is that node, sent again: it has its new text, and its stored links too.
    Any other may share an id by chance.
    """
    across = np.array(links, np.int64)
    resent = _sent_again(new, stored, across[:, 0])
    near = np.union1d(across[:, 1], resent[:, 1])
    pairs = _links_of(stored, resent[:, 1])
    near = np.union1d(near, pairs[:, 1])
    for _ in range(_HOPS_READ):
        pairs = _links_of(stored, near)
        near = np.union1d(near, pairs[:, 1])
    others = np.setdiff1d(near, resent[:, 1])
    place = np.empty(len(stored), np.int64)
    place[others], place[resent[:, 1]] = len(new) + np.arange(len(others)), resent[:, 0]
    across[:, 1] = place[across[:, 1]]
    kept = others.tolist()
    ids = (stored.ids[row] for row in kept)
    graph = Graph(
        ids=new.ids + [f"{node} (stored)" if node in new.row_of else node for node in ids],
        titles=new.titles + [stored.titles[row] for row in kept],
        texts=new.texts + [stored.texts[row] for row in kept],
        labels=np.append(new.labels, stored.labels[others]),
        classes=new.classes,
        edges=undirected(np.concatenate([new.edges, across, place[pairs]])),
        name=new.name,
    )
    return graph, others


def _sent_again(new: Graph, stored: Graph, linking: Rows) -> Rows:
    """(nodes, 2): the new row and the stored row of each."""
    attached = np.unique(linking)
    if len(new.edges):
        from scipy.sparse.csgraph import connected_components

        _, component = connected_components(new.adjacency, directed=False)
        attached = np.flatnonzero(np.isin(component, component[linking]))
    known = [row for row in attached.tolist() if new.ids[row] in stored.row_of]
    return np.array([(row, stored.row_of[new.ids[row]]) for row in known], np.int64).reshape(-1, 2)


def _links_of(graph: Graph, rows: Rows) -> Rows:
    """(links, 2): one of `rows`, and a neighbour."""
    first, at = ragged_take(graph.adjacency.indptr, rows)
    return np.column_stack([np.repeat(rows, np.diff(first)), graph.adjacency.indices[at]])
