"""What a graph must have to be trained on. Reading asks less, since prediction needs less."""

import numpy as np

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.graph import UNLABELLED, Graph, Part
from gcb.wording import counted, listed

_ENOUGH_TO_TELL = 20  # labelled nodes; fewer may all differ just because they are few
_NAME_THEM = "Or start from the classes' names alone, with gcb train --classes."


def require_graph(given: object) -> None:
    """Refuse anything but a Graph, and say how to make one."""
    if not isinstance(given, Graph):
        raise GraphError(
            f"Expected a Graph, not a {type(given).__name__}; make one with gcb.read_graph, or "
            "with gcb.Graph.from_frames, from_networkx or from_pyg."
        )


def require_trainable(graph: Graph) -> None:
    """Stop, with the cause and the remedy, if training on `graph` would be meaningless."""
    require_graph(graph)
    if graph.obstacles:
        first = graph.obstacles[0]
        raise GraphError(f"{first} {_NAME_THEM}" if first == graph.why_unlabelled else first)
    if not graph.class_meanings:
        _require_classes(graph)
        if graph.split is not None:
            _require_training_nodes(graph)
    elif graph.split is not None and (graph.split == Part.TEST).all():
        raise GraphError(
            f"Every node of {graph.name} is a test node, so there is nothing to learn from. Have a "
            'split made with --split-column "".'
        )
    if not any(any(map(str.isalpha, text)) for text in (*graph.texts, *graph.titles)):
        raise GraphError(
            f"No node of {graph.name} has any words in its title or text, and concepts come from "
            "words. Name the column that holds them with --text-column."
        )


def require_single_labels(graph: Graph, method: str) -> None:
    """Stop if the graph has several labels to a node, which this `method` cannot learn."""
    if graph.label_sets is not None:
        raise GraphError(
            f"{method} gives each node one class, so use the default recipe for the several "
            "labels of this graph, or make each combination a class with --labels one."
        )


def require_labels(graph: Graph, work: str) -> None:
    """Stop unless a model of named classes has gained the labels that this `work` needs."""
    train = graph.class_sizes(graph.labelled_rows(Part.TRAIN))
    scored = len(graph.labelled_rows(Part.VALIDATION))
    if graph.class_meanings and (train.min() < 2 or scored < len(graph.classes)):
        raise GraphError(f"{work} needs several labels of every class; label more nodes first.")


def _require_classes(graph: Graph) -> None:
    labels = graph.labels[graph.labels != UNLABELLED]
    names = [graph.classes[label] for label in np.flatnonzero(graph.class_sizes())]
    if not names:
        raise GraphError(
            f"None of the {counted(len(graph), 'node')} of {graph.name} has a label. Label some "
            "nodes of each class, or name the column of labels with --label-column. " + _NAME_THEM
        )
    if len(names) == 1:
        raise GraphError(
            f"{graph.name} has a single class, {names[0]!r}, so there is nothing to tell apart. "
            "Label nodes of at least two classes, or name another column with --label-column."
        )
    if len(names) > limits.MAX_CLASSES:
        raise GraphError(limits.too_many_classes(names))
    remedy = "Merge classes so that each node has one of a few, or use --label-column."
    if len(labels) >= _ENOUGH_TO_TELL and len(names) > 0.9 * graph.class_sizes().sum():
        raise GraphError(
            f"{graph.name} has {len(names):,} different labels on {len(labels):,} nodes, such as "
            f"{listed(names[:3])}, so they look like names rather than classes. {remedy}"
        )


def _require_training_nodes(graph: Graph) -> None:
    labels = np.flatnonzero(graph.class_sizes(graph.labelled_rows(Part.TRAIN)))
    if len(labels) < 2:
        found = "no labelled training node"
        if len(labels):
            found = f"training nodes of a single class, {graph.classes[labels[0]]!r}"
        raise GraphError(
            f"The split of {graph.name} has {found}. Mark labelled nodes of at least two classes "
            'as train, or have a split made with --split-column "".'
        )
