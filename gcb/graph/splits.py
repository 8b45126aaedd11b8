"""Dividing labelled nodes into training, validation and test, and hiding the test nodes."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gcb.graph.graph import UNLABELLED, Graph, Part, Rows

DEFAULT_SHARES = (0.6, 0.2, 0.2)
_PARTS = np.array([Part.TRAIN, Part.VALIDATION, Part.TEST, Part.UNUSED], np.int8)
_PLACEHOLDER_COPIES = 25  # a text on more nodes than this, like "No description", names no one item


def twin_groups(graph: Graph, rows: Rows) -> Rows:
    """For each of `rows`, the position in `rows` of the first node with the same text."""
    copies = Counter(graph.texts[row] for row in rows)
    first: dict[str | int, int] = {}
    groups = np.empty(len(rows), np.int64)
    for position, row in enumerate(rows.tolist()):
        text = graph.texts[row]
        if not text or copies[text] > _PLACEHOLDER_COPIES:
            text = graph.documents[row]
        groups[position] = first.setdefault(" ".join(text.lower().split()) or position, position)
    return groups


def stratified(
    graph: Graph, rows: Rows, shares: tuple[float, float, float], seed: int
) -> NDArray[np.int8]:
    """A Part for each of `rows`, in the given shares of every class; the remainder is unused.

    Identical texts stay on one side, and a class's first example always goes to training.
    """
    random = np.random.default_rng(seed)
    groups = twin_groups(graph, rows)
    leaders, sizes = np.unique(groups, return_counts=True)
    leader_labels = graph.labels[rows[leaders]]
    parts = np.empty(len(rows), np.int8)
    for label in np.unique(leader_labels):
        order = random.permutation(np.flatnonzero(leader_labels == label))
        starts = (np.cumsum(sizes[order]) - sizes[order]) / sizes[order].sum()
        parts[leaders[order]] = _PARTS[np.searchsorted(np.cumsum(shares), starts + 1e-9)]
    return parts[groups]


def hold_out(graph: Graph, seed: int, shares: tuple[float, float, float] = DEFAULT_SHARES) -> Graph:
    """The graph with a new stratified split of its labelled nodes."""
    labelled = np.flatnonzero(graph.labels != UNLABELLED)
    split = np.zeros(len(graph), np.int8)
    split[labelled] = stratified(graph, labelled, shares, seed)
    return replace(graph, split=split)


def inherit_split(graph: Graph, earlier: Graph) -> Graph:
    """Give labelled nodes the part that their text had in an earlier split graph."""
    assert graph.split is not None
    assert earlier.split is not None
    parts = earlier.split.tolist()
    by_text = {
        text: part for text, part in zip(earlier.documents, parts, strict=True) if text and part
    }
    split = graph.split.copy()
    for row in np.flatnonzero(graph.labels != UNLABELLED).tolist():
        split[row] = by_text.get(graph.documents[row], split[row])
    return replace(graph, split=split)


def ready_to_train(graph: Graph, seed: int) -> Graph:
    """The graph with a complete split, and with the classes that training can learn first."""
    if graph.split is None:
        graph = hold_out(graph, seed)
    elif not len(graph.labelled_rows(Part.VALIDATION)):
        split, train = graph.split.copy(), graph.labelled_rows(Part.TRAIN)
        split[train] = stratified(graph, train, (0.75, 0.25, 0.0), seed)
        graph = replace(graph, split=split)
    learnable = set(graph.labels[graph.labelled_rows(Part.TRAIN)].tolist())
    order = sorted(range(len(graph.classes)), key=lambda c: (c not in learnable, graph.classes[c]))
    new_label = np.append(np.argsort(order), UNLABELLED)
    classes = tuple(graph.classes[label] for label in order)
    return replace(graph, labels=new_label[graph.labels], classes=classes)


def split_for_training(
    graph: Graph, seed: int, *, all_labels: bool = False, earlier: Graph | None = None
) -> Graph:
    """The split that `gcb.train` uses. `earlier` is the graph of the model to keep."""
    if all_labels:
        graph = hold_out(graph, seed, (0.8, 0.2, 0.0))
    elif earlier is not None and graph.split is None:
        graph = inherit_split(hold_out(graph, seed), earlier)
    return ready_to_train(graph, seed)


def visible_rows(graph: Graph) -> Rows:
    return (
        np.arange(len(graph)) if graph.split is None else np.flatnonzero(graph.split != Part.TEST)
    )


def training_view(graph: Graph) -> Graph:
    """All that training may see of a `ready_to_train` graph; its nodes are `visible_rows`.

    Test nodes and their edges are gone, and so are the labels of unused nodes and the classes
    that no training node has.
    """
    view = graph.subgraph(visible_rows(graph))
    learnable = len(np.unique(view.labels[view.labelled_rows(Part.TRAIN)]))
    hidden = (view.split == Part.UNUSED) | (view.labels >= learnable)
    labels = np.where(hidden, UNLABELLED, view.labels)
    return replace(view, labels=labels, classes=view.classes[:learnable])
