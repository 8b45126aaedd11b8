"""Attaching new nodes to a model's stored graph."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gcb.arrays import as_sets, ragged_take
from gcb.graph.arcs import Arcs, OutsideLink
from gcb.graph.cells import Cells
from gcb.graph.graph import UNLABELLED, Graph, Rows, pair_keys, strata, undirected

_HOPS_READ = 2  # the links of the last give it its degrees, and so bring a third hop along


def links_to_stored(new: Graph, stored: Graph) -> list[OutsideLink]:
    """The links to ids that only the stored graph has."""
    return [link for link in new.outside_links if link.node in stored.row_of]


def with_classes_first(graph: Graph, first: tuple[str, ...], *, several: bool = False) -> Graph:
    """With classes that start with these, labels of a model's kind, and no split.

    A label that differs from one of them only in letter case or the order of its parts is that
    class. For a model of `several` labels, so are the parts of a label such as "a; b".
    """
    graph = replace(graph, split=None, unscored=None, unasked=None, class_meanings=())
    if graph.label_sets is not None and not several:
        graph = _combined(graph)
    number = {_parts(name): at for at, name in enumerate(first)}
    places: list[list[int]] = []
    classes = list(first)
    for name in graph.classes:
        parts = [number.get((part,)) for part in _parts(name)] if several else [None]
        if name in first or _parts(name) in number:
            places.append([first.index(name) if name in first else number[_parts(name)]])
        elif None not in parts:
            places.append([at for at in parts if at is not None])
        else:
            places.append([len(classes)])
            classes.append(name)
    if not several:
        return graph.with_classes(tuple(classes), [at for (at,) in places])
    given, sets = graph.members(np.arange(len(graph))), np.zeros((len(graph), len(classes)), bool)
    for old, new in enumerate(places):
        sets[:, new] |= given[:, [old]]
    labels = strata(sets, graph.labels != UNLABELLED)
    return replace(graph, classes=tuple(classes), labels=labels, label_sets=sets)


@lru_cache(4096)
def _parts(name: str) -> tuple[str, ...]:
    return tuple(sorted(part.strip() for part in re.split("[;|,]", name.casefold())))


def _combined(graph: Graph) -> Graph:
    """Each combination of labels becomes one class."""
    names = [graph.label(row) for row in range(len(graph))]
    number = {name: at for at, name in enumerate(dict.fromkeys(filter(None, names)))}
    labels = np.array([number.get(name or "", UNLABELLED) for name in names], np.int64)
    return replace(graph, classes=tuple(number), labels=labels, label_sets=None)


def joined(new: Graph, stored: Graph, links: list[OutsideLink]) -> tuple[Graph, Rows]:
    """The new nodes and then the stored ones near them, and the stored rows that those are.

    The classes of `new` start with the stored ones. A new node that reaches the stored graph and
    has a stored node's id is that node, sent again: it has its new text, and its stored links too.
    Any other may share an id by chance.
    """
    across = np.array([(link.row, stored.row_of[link.node]) for link in links], np.int64)
    resent = _sent_again(new, stored, across[:, 0])
    near = np.union1d(across[:, 1], resent[:, 1])
    pairs = _links_of(stored, resent[:, 1])
    near = np.union1d(near, pairs[:, 1])
    for _ in range(_HOPS_READ):
        pairs = _links_of(stored, near)
        near = np.union1d(near, pairs[:, 1])
    others = np.setdiff1d(near, resent[:, 1])
    place = np.full(len(stored), -1)
    place[others], place[resent[:, 1]] = len(new) + np.arange(len(others)), resent[:, 0]
    across[:, 1] = place[across[:, 1]]
    kept, arcs, sets = others.tolist(), None, None
    if stored.arcs is not None:
        known = stored.arcs.moved(place)
        known = known.take(np.isin(pair_keys(known.ends), pair_keys(place[pairs])))
        own = Arcs.plain(new.edges) if new.arcs is None else new.arcs
        arcs = Arcs.joined([own, Arcs.of_outside(links, across), known])
        arcs = arcs.take(arcs.ends[:, 0] != arcs.ends[:, 1])
    if new.label_sets is not None:
        sets = np.vstack([new.label_sets, as_sets(stored.answers(others), len(new.classes))])
    blank = Cells.of([""] * len(kept))
    ids = (stored.ids[row] for row in kept)
    graph = Graph(
        ids=new.ids + [f"{node} (stored)" if node in new.row_of else node for node in ids],
        titles=new.titles + [stored.titles[row] for row in kept],
        texts=new.texts + [stored.texts[row] for row in kept],
        labels=np.append(new.labels, stored.labels[others]),
        label_sets=sets,
        classes=new.classes,
        edges=undirected(np.concatenate([new.edges, across, place[pairs]])),
        arcs=arcs,
        columns={
            name: cells + (stored.columns[name].take(others) if name in stored.columns else blank)
            for name, cells in new.columns.items()
        },
        facts=new.facts,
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
