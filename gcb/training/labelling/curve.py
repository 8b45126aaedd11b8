"""How the score has grown with the labels, and whether more are worth giving."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.metrics import ENOUGH_NODES, Score, score
from gcb.graph.graph import Part
from gcb.training.labelling.refit import refitted, require_default_recipe
from gcb.wording import counted

_SHARES = (0, 1 / 8, 1 / 4, 1 / 2, 3 / 4)
_WORTH_IT = 2  # points of macro-F1, from doubling the labels


class Point(NamedTuple):
    """The score on today's validation nodes, with only the first training labels."""

    labels: int
    score: Score


@dataclass(frozen=True)
class LearningCurve:
    """`str` says what it shows. The last point is the model itself."""

    points: tuple[Point, ...]  # none while there are too few nodes to score on
    scored: int  # validation nodes

    def __str__(self) -> str:
        if not self.points:
            return (
                f"Too few to tell: {counted(self.scored, 'label')} of a random sample to score "
                f"on, and a score needs {ENOUGH_NODES}."
            )
        now = self.points[-1]
        if not (earlier := [point for point in self.points[:-1] if 2 * point.labels <= now.labels]):
            return "The model has learned from no label yet."
        gain = now.score.f1 - earlier[-1].score.f1
        step = f"From {earlier[-1].labels:,} to {now.labels:,} labels the score"
        if gain >= _WORTH_IT:
            return f"{step} rose by {gain:.0f} points, so more are likely to help."
        low, high = now.score.f1_interval
        return (
            f"{step} changed by {gain:+.1f} points, so more may add little; the score itself is "
            f"only known to within {(high - low) / 2:.0f}."
        )


def learning_curve(model: ClassifiedGraph, latest: Sequence[int]) -> LearningCurve:
    """Every point has the model's present concepts.

    latest: the rows that were labelled after training, in their order. The others come before.
    """
    require_default_recipe(model)
    graph = model.graph
    scored, train = graph.scored_rows(Part.VALIDATION), graph.labelled_rows(Part.TRAIN)
    if len(scored) < ENOUGH_NODES:
        return LearningCurve((), len(scored))
    turn = np.random.default_rng(model.bottleneck.seed).random(len(graph))
    turn[list(latest)] = np.arange(1, len(latest) + 1)
    train, points = train[np.argsort(turn[train])], []
    for count in sorted({int(share * len(train)) for share in _SHARES} - {len(train)}):
        fewer = graph.without_labels(np.isin(np.arange(len(graph)), train[count:]))
        predicted = graph.asked_of(scored, refitted(model, fewer).predict(scored).answers())
        points.append(Point(count, score(graph.answers(scored), predicted)))
    return LearningCurve((*points, Point(len(train), model.scores[Part.VALIDATION])), len(scored))
