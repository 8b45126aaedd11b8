"""Putting new labels into a graph, and keeping a random share of them for scoring.

Nodes that the queue finds hard are no fair sample. So a fifth of all nodes stand in a fixed random
line. The queue asks about them in that order, and their labels are scored on, never learned from.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gcb.arrays import Mask
from gcb.errors import GraphError
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows, strata
from gcb.graph.splits import known_copies
from gcb.training.labelling.given import Answer, Given, answer_in

ONE_IN = 5
_ENOUGH_DRAWN = 300  # validation nodes, with which an interval is about ±5 points
_FEW_PER_CLASS = 15  # training labels; with fewer, names and unlabelled nodes help the teacher
_SKIPS = 5  # that the line allows at its start, and one more for every two answers


def has_few_labels(graph: Graph) -> bool:
    """Whether the labels alone are too few to learn the classes from."""
    labels = int(graph.class_sizes(graph.labelled_rows(Part.TRAIN)).sum())
    return labels < _FEW_PER_CLASS * len(graph.classes)


def random_line(graph: Graph, seed: int) -> Rows:
    """Empty once there are enough to score on, or if the model was to learn from all labels."""
    scored = len(graph.labelled_rows(Part.VALIDATION))
    if scored >= _ENOUGH_DRAWN or not (scored or graph.class_meanings or has_few_labels(graph)):
        return np.empty(0, np.int64)
    line = np.random.default_rng([seed, ONE_IN]).permutation(len(graph))[: len(graph) // ONE_IN]
    askable: Rows = line[np.asarray(graph.split)[line] != Part.TEST]
    return askable


def resolved(graph: Graph, labels: Mapping[str, Given]) -> dict[int, Answer]:
    """Rows and their classes' positions, without those that would change nothing."""
    if not hasattr(labels, "items"):
        raise GraphError(
            f"Labels are a dict from node ids to class names, not a {type(labels).__name__}."
        )
    found: dict[int, Answer] = {}
    for node, given in labels.items():
        row, answer = graph.row(node), answer_in(graph, given)
        if found.setdefault(row, answer) != answer:
            raise GraphError(f"The node {graph.ids[row]!r} is given two labels; keep one.")
    return {row: answer for row, answer in found.items() if _is_news(graph, row, answer)}


def _is_news(graph: Graph, row: int, answer: Answer) -> bool:
    if answer is None or graph.labels[row] == UNLABELLED:
        return answer is not None or graph.labels[row] != UNLABELLED
    is_open = graph.unasked is not None and bool(graph.unasked[row].any())
    return is_open or answer != graph.labels_of(row) or np.asarray(graph.split)[row] == Part.UNUSED


def answered(graph: Graph, answers: Mapping[int, Answer], seed: int) -> Graph:
    """With `resolved` answers. A node that was held out stays so; a new label trains, or scores."""
    rows, changed = np.fromiter(answers, np.int64), _written(graph, answers)
    split = np.array(graph.split)
    is_new = np.zeros(len(graph), bool)
    is_new[rows] = (graph.labels[rows] == UNLABELLED) | (split[rows] == Part.UNUSED)
    is_new &= split != Part.TEST
    split[is_new] = Part.TRAIN
    line = random_line(graph, seed)
    drawn = _drawn(line, is_new, changed.labels, graph.labels)
    split[drawn] = Part.VALIDATION
    if len(drawn):
        split[_firsts(changed, drawn, np.flatnonzero(split == Part.TRAIN))] = Part.TRAIN
    changed = replace(changed, split=split)
    if not is_new.any():
        return changed
    unscored = known_copies(changed) | (False if graph.unscored is None else graph.unscored)
    return replace(changed, unscored=unscored if unscored.any() else None)


def _written(graph: Graph, answers: Mapping[int, Answer]) -> Graph:
    rows, labels = list(answers), graph.labels.copy()
    if graph.label_sets is None:
        labels[rows] = [answer[0] if answer else UNLABELLED for answer in answers.values()]
        return replace(graph, labels=labels)
    sets, is_labelled = graph.label_sets.copy(), labels != UNLABELLED
    sets[rows] = False
    for row, answer in answers.items():
        sets[row, answer or []], is_labelled[row] = True, answer is not None
    if (unasked := graph.unasked) is not None:
        unasked = unasked.copy()
        unasked[rows] = False
    return replace(graph, labels=strata(sets, is_labelled), label_sets=sets, unasked=unasked)


def _firsts(graph: Graph, drawn: Rows, train: Rows) -> Rows:
    """Those of `drawn` that bring a class its first label, which is worth more to training."""
    untaught = graph.members(drawn)[:, graph.class_sizes(train) == 0]
    firsts: Rows = drawn[untaught.argmax(axis=0)[untaught.any(axis=0)]]
    return firsts


def _drawn(line: Rows, is_new: Mask, labels: Rows, earlier: Rows) -> Rows:
    """The newly labelled nodes whose turn in the line had come; others were picked by a person."""
    is_open = labels[line] == UNLABELLED
    is_in_turn = np.cumsum(is_open) <= _SKIPS + np.cumsum(~is_open) / 2
    drawn: Rows = line[is_new[line] & (earlier[line] == UNLABELLED) & is_in_turn]
    return drawn
