"""Scores of some nodes, overall and for each class."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gcb.arrays import Answers
from gcb.bottleneck.metrics import Score, score, tallies
from gcb.explain.classes import ClassScore, class_scores


@dataclass(frozen=True)
class Scorecard:
    """A score, and one for each class that occurs or is predicted, the weakest first."""

    overall: Score
    classes: dict[str, ClassScore]

    @classmethod
    def of(cls, names: Sequence[str], labels: Answers, predictions: Answers) -> Self | None:
        """None without nodes. The classes are those of `names`."""
        if not len(labels):
            return None
        classes = class_scores(names, tallies(labels, predictions, len(names)))
        return cls(score(labels, predictions), {each.name: each for each in classes})


def side_by_side(*cards: Scorecard | None) -> dict[str, list[ClassScore | None]]:
    """For each class of any of the cards, its score on each."""
    names = dict.fromkeys(name for card in cards if card for name in card.classes)
    return {name: [card.classes.get(name) if card else None for card in cards] for name in names}
