"""Dividing labelled nodes into training, validation and test, and hiding the test nodes."""

from collections import Counter
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gcb.graph.graph import UNLABELLED, Graph, Part, Rows, document

DEFAULT_SHARES = (0.6, 0.2, 0.2)
_PARTS = np.array([Part.TRAIN, Part.VALIDATION, Part.TEST, Part.UNUSED], np.int8)
_PLACEHOLDER_COPIES, _PLACEHOLDER_WORDS = 25, 8
_LIKE_ALL_NODES = 0.25  # total variation between two mixes of labels


def twin_groups(graph: Graph, rows: Rows) -> Rows:
    """For each of `rows`, the position in `rows` of the first node with the same text.

    A placeholder such as "No description" makes no twins; then the titles must agree too.
    """
    texts = [_plain(graph.texts[row]) for row in rows.tolist()]
    placeholders = {"", *_placeholders(texts, graph.labels[rows])}
    first: dict[str | int, int] = {}
    groups = np.empty(len(rows), np.int64)
    for position, (row, text) in enumerate(zip(rows.tolist(), texts, strict=True)):
        whole = _plain(document(graph.titles[row], text)) if text in placeholders else text
        groups[position] = first.setdefault(whole or position, position)
    return groups


def _plain(text: str) -> str:
    return " ".join(text.lower().split())


def _placeholders(texts: list[str], labels: Rows) -> list[str]:
    """The short texts on many nodes that say nothing of their labels, and so cannot leak them."""
    counts = Counter(texts).items()
    found: dict[str, Counter[int]] = {
        text: Counter()
        for text, count in counts
        if count > _PLACEHOLDER_COPIES and text.count(" ") < _PLACEHOLDER_WORDS
    }
    if not found:
        return []
    for text, label in zip(texts, labels.tolist(), strict=True):
        if text in found:
            found[text][label] += 1
    usual = Counter(labels.tolist())

    def distance(mix: Counter[int]) -> float:
        total = mix.total()
        return sum(abs(mix[label] / total - usual[label] / len(texts)) for label in usual) / 2

    return [
        text for text, mix in found.items() if len(mix) > 1 and distance(mix) <= _LIKE_ALL_NODES
    ]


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
    return replace(graph, split=split, unscored=None)


def parts_in(earlier: Graph, graph: Graph) -> NDArray[np.int8]:
    """For each node of `graph`, the Part that its text had in an earlier split graph.

    A text that training saw in any way counts as trained on, and an unknown one as unused.
    """
    assert earlier.split is not None
    parts = (
        earlier.split
        if earlier.unscored is None
        else np.where(earlier.unscored, Part.TRAIN, earlier.split)
    )
    both = replace(
        graph,
        titles=earlier.titles + graph.titles,
        texts=earlier.texts + graph.texts,
        labels=np.append(earlier.labels, np.full(len(graph), UNLABELLED)),
    )
    groups = twin_groups(both, np.arange(len(both.labels)))
    part_of = np.zeros(len(groups), np.int8)
    for part in (Part.TEST, Part.VALIDATION, Part.TRAIN):
        part_of[groups[: len(earlier)][(parts == part) & (earlier.labels != UNLABELLED)]] = part
    return part_of[groups[len(earlier) :]]


def known_copies(graph: Graph) -> NDArray[np.bool_]:
    """Validation nodes with a training node's text, and test nodes with either part's."""
    parts = [graph.labelled_rows(part) for part in (Part.TRAIN, Part.VALIDATION, Part.TEST)]
    rows, sizes = np.concatenate(parts), list(map(len, parts))
    starts = np.repeat(np.cumsum([0, *sizes[:-1]]), sizes)
    copies = np.zeros(len(graph), bool)
    copies[rows] = twin_groups(graph, rows) < starts
    return copies


def ready_to_train(graph: Graph, seed: int) -> Graph:
    """The graph with a complete split, and with the classes that training can learn first."""
    if graph.class_meanings:  # every class can be learned, and none needs validation nodes
        return hold_out(graph, seed) if graph.split is None else graph
    if graph.split is None:
        graph = hold_out(graph, seed)
    elif not len(graph.labelled_rows(Part.VALIDATION)):
        split, train = graph.split.copy(), graph.labelled_rows(Part.TRAIN)
        split[train] = stratified(graph, train, (0.75, 0.25, 0.0), seed)
        graph = replace(graph, split=split)
    is_taught = graph.class_sizes(graph.labelled_rows(Part.TRAIN)) > 0
    order = sorted(range(len(graph.classes)), key=lambda c: (not is_taught[c], graph.classes[c]))
    return graph.with_classes(tuple(graph.classes[at] for at in order), np.argsort(order).tolist())


def split_for_training(
    graph: Graph,
    seed: int,
    *,
    all_labels: bool = False,
    earlier: Graph | None = None,
    edited: bool = False,
) -> Graph:
    """The split that `gcb.train` uses. `earlier` is the graph of the model to keep, and
    `edited` says whether a person changed that model to suit its validation nodes.

    Texts that it knew keep their part. A held-out node that training knows anyway is not scored.
    """
    if all_labels:
        return ready_to_train(hold_out(graph, seed, (0.8, 0.2, 0.0)), seed)
    if earlier is None and graph.split is None:
        return ready_to_train(graph, seed)
    before = np.zeros(len(graph), np.int8) if earlier is None else parts_in(earlier, graph)
    if graph.split is None:
        drawn = np.asarray(hold_out(graph, seed).split)
        graph = replace(
            graph, split=np.where((before != Part.UNUSED) & (drawn != Part.UNUSED), before, drawn)
        )
    graph = ready_to_train(graph, seed)
    is_test, is_validation = graph.split == Part.TEST, graph.split == Part.VALIDATION
    seen = (before == Part.TRAIN) | (before == Part.VALIDATION)
    helped = (seen & is_test) | ((seen if edited else before == Part.TRAIN) & is_validation)
    unscored = known_copies(graph) | helped
    return replace(graph, unscored=unscored if unscored.any() else None)


def visible_rows(graph: Graph) -> Rows:
    """All but the test nodes."""
    return (
        np.arange(len(graph)) if graph.split is None else np.flatnonzero(graph.split != Part.TEST)
    )


def training_view(graph: Graph) -> Graph:
    """All that training may see of a `ready_to_train` graph; its nodes are `visible_rows`.

    Test nodes and their edges are gone, and so are the labels of unused nodes and the classes
    that have neither a training node nor a meaning.
    """
    view = graph.subgraph(visible_rows(graph))
    taught = np.count_nonzero(view.class_sizes(view.labelled_rows(Part.TRAIN)))
    learnable = len(view.class_meanings) or int(taught)
    places = [at if at < learnable else UNLABELLED for at in range(len(view.classes))]
    view = view.without_labels(np.equal(np.asarray(view.split), Part.UNUSED))
    return view.with_classes(view.classes[:learnable], places)
