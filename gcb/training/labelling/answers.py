"""Putting new labels into a graph, and keeping a random share of them for scoring.

Nodes that the queue finds hard are no fair sample. So a fifth of all nodes stand in a fixed random
line. The queue asks about them in that order, and their labels are scored on, never learned from.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gcb.arrays import Mask
from gcb.errors import GraphError
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows
from gcb.graph.splits import known_copies
from gcb.training.labelling.classes import class_position

ONE_IN = 5
_ENOUGH_DRAWN = 300  # validation nodes, with which an interval is about ±5 points
_FEW_PER_CLASS = 15  # training labels; with fewer, names and unlabelled nodes help the teacher
_SKIPS = 5  # that the line allows at its start, and one more for every two answers


def has_few_labels(graph: Graph) -> bool:
    """Whether the labels alone are too few to learn the classes from."""
    return len(graph.labelled_rows(Part.TRAIN)) < _FEW_PER_CLASS * len(graph.classes)


def random_line(graph: Graph, seed: int) -> Rows:
    """Empty once there are enough to score on, or if the model was to learn from all labels."""
    scored = len(graph.labelled_rows(Part.VALIDATION))
    if scored >= _ENOUGH_DRAWN or not (scored or graph.class_meanings or has_few_labels(graph)):
        return np.empty(0, np.int64)
    line = np.random.default_rng([seed, ONE_IN]).permutation(len(graph))[: len(graph) // ONE_IN]
    askable: Rows = line[np.asarray(graph.split)[line] != Part.TEST]
    return askable


def resolved(graph: Graph, labels: Mapping[str, str | None]) -> dict[int, int]:
    """Rows and their classes' positions, without those that would change nothing."""
    if not hasattr(labels, "items"):
        raise GraphError(
            f"Labels are a dict from node ids to class names, not a {type(labels).__name__}."
        )
    found: dict[int, int] = {}
    for node, name in labels.items():
        row, label = graph.row(node), UNLABELLED if name is None else class_position(graph, name)
        if found.setdefault(row, label) != label:
            raise GraphError(f"The node {graph.ids[row]!r} is given two labels; keep one.")
    split = np.asarray(graph.split)
    return {
        row: label
        for row, label in found.items()
        if label != graph.labels[row] or (label != UNLABELLED and split[row] == Part.UNUSED)
    }


def answered(graph: Graph, answers: Mapping[int, int], seed: int) -> Graph:
    """With `resolved` answers. A node that was held out stays so; a new label trains, or scores."""
    rows, labels = np.fromiter(answers, np.int64), graph.labels.copy()
    labels[rows] = list(answers.values())
    split = np.array(graph.split)
    is_new = np.zeros(len(graph), bool)
    is_new[rows] = (graph.labels[rows] == UNLABELLED) | (split[rows] == Part.UNUSED)
    is_new &= split != Part.TEST
    split[is_new] = Part.TRAIN
    line = random_line(graph, seed)
    drawn = _drawn(line, is_new, labels, graph.labels)
    split[drawn] = Part.VALIDATION
    # A class's only label is worth more to training.
    is_missing = ~np.isin(labels[drawn], labels[split == Part.TRAIN])
    _, firsts = np.unique(labels[drawn[is_missing]], return_index=True)
    split[drawn[is_missing][firsts]] = Part.TRAIN
    changed = replace(graph, labels=labels, split=split)
    if not is_new.any():
        return changed
    unscored = known_copies(changed) | (False if graph.unscored is None else graph.unscored)
    return replace(changed, unscored=unscored if unscored.any() else None)


def _drawn(line: Rows, is_new: Mask, labels: Rows, earlier: Rows) -> Rows:
    """The newly labelled nodes whose turn in the line had come; others were picked by a person."""
    is_open = labels[line] == UNLABELLED
    is_in_turn = np.cumsum(is_open) <= _SKIPS + np.cumsum(~is_open) / 2
    drawn: Rows = line[is_new[line] & (earlier[line] == UNLABELLED) & is_in_turn]
    return drawn
