"""Why a node got one of several classes, or did not."""

from dataclasses import replace
from typing import TYPE_CHECKING

from gcb.arrays import Floats, largest_first
from gcb.explain.verdict import ClassVerdict, Reason, deciding_concepts, without_repeats

if TYPE_CHECKING:
    from gcb.explain.explanation import Explanation

_LEAST_FOR, _LEAST_AGAINST = 0.1, 0.5  # logits worth telling of a class that was not given
_MOST_AGAINST, _MOST_MISSING = 2, 3
_USUAL_SIGN = 0.1  # of what the class's main concept usually adds


def class_verdict(explanation: "Explanation", label: int) -> ClassVerdict:
    """Of the class at this position, in a model with thresholds."""
    classified, pushes = explanation.classified, explanation.class_contributions[:, label]
    assert classified.predictor.thresholds is not None
    name, is_given = classified.classes[label], label in explanation.given
    verdict = ClassVerdict(
        name,
        is_given,
        explanation.probabilities[name],
        float(classified.predictor.thresholds.probabilities[label]),
        _cited(explanation, pushes, 0 if is_given else _LEAST_FOR),
    )
    if is_given:
        return verdict
    against = _cited(explanation, -pushes, _LEAST_AGAINST)[:_MOST_AGAINST]
    return replace(verdict, against=against, missing=_missing(explanation, label))


def _cited(explanation: "Explanation", pushes: Floats, least: float) -> tuple[Reason, ...]:
    """For the concepts with the greatest (concepts,) pushes, if any is above `least`."""
    cited = deciding_concepts(pushes, pushes) if pushes.max() > least else []
    greatest = explanation.classified.concepts[pushes.argmax()]
    return without_repeats(list(map(explanation.reason, cited)), greatest)


def _missing(explanation: "Explanation", label: int) -> tuple[str, ...]:
    classified = explanation.classified
    usual = classified.usual_pushes[:, label] * classified.gates
    return tuple(
        classified.concepts[at]
        for at in largest_first(usual)[:_MOST_MISSING].tolist()
        if usual[at] > _USUAL_SIGN * usual.max() > 0 and not explanation.gated[at]
    )
