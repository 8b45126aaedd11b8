"""Precision and recall of each class, in percent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from gcb.bottleneck.metrics import Score, confusion, score
from gcb.graph.graph import Rows


@dataclass(frozen=True)
class ClassScore:
    """Precision is None for a class that is never predicted, and recall for one without nodes."""

    nodes: int
    precision: float | None
    recall: float | None
    f1: float


@dataclass(frozen=True)
class Scorecard:
    """A score, and one for each class that occurs or is predicted."""

    overall: Score
    classes: dict[str, ClassScore]

    @classmethod
    def of(cls, names: Sequence[str], labels: Rows, predictions: Rows) -> Self | None:
        """None without nodes. Both arrays hold positions in `names`."""
        if not len(labels):
            return None
        counts = confusion(labels, predictions, len(names))
        totals = counts.diagonal().tolist(), counts.sum(1).tolist(), counts.sum(0).tolist()
        classes = {
            name: ClassScore(
                true,
                100 * right / predicted if predicted else None,
                100 * right / true if true else None,
                200 * right / (true + predicted),
            )
            for name, right, true, predicted in zip(names, *totals, strict=True)
            if true or predicted
        }
        return cls(score(labels, predictions), classes)


def side_by_side(*cards: Scorecard | None) -> dict[str, list[ClassScore | None]]:
    """For each class of any of the cards, its score on each."""
    names = dict.fromkeys(name for card in cards if card for name in card.classes)
    return {name: [card.classes.get(name) if card else None for card in cards] for name in names}
