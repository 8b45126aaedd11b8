"""A prediction in one plain sentence."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import torch

if TYPE_CHECKING:
    from gcb.explain.explanation import Explanation

Piece = tuple[Literal["words", "class", "concept"], str]
_MOST_NAMED = 3
_WORTH_NAMING = 0.1  # of the strongest concept's push
_OWN_ENOUGH = 0.5
_ORIGINS = {
    "own": "found mostly in its own text",
    "only own": "found in its own text",
    "neighbours": "found mostly in its neighbours' text",
    "both": "found both in its own text and in its neighbours'",
    "set": "as you set them",
}


@dataclass(frozen=True)
class Verdict:
    kind: Literal["concepts", "default", "too little evidence"]
    prediction: str
    confidence: float
    runner_up: str
    is_what_if: bool
    deciding: tuple[str, ...] = ()
    origin: str = ""

    def pieces(self) -> list[Piece]:
        """The sentence in parts, so that a page can colour classes and link concepts."""
        (kind, first), *rest = pieces = self._statement()
        if not self.is_what_if:
            return pieces
        first = first[0].lower() + first[1:] if kind == "words" else first
        return [("words", "With these changes, "), (kind, first), *rest]

    def _statement(self) -> list[Piece]:
        sure = f" ({percent(self.confidence)})"
        if self.kind == "too little evidence":
            opening = "There is too little evidence to classify this node: its text is empty, "
            return [
                ("words", f"{opening}off topic or in another language, so "),
                ("class", self.prediction),
                ("words", f"{sure} is only a guess."),
            ]
        if self.kind == "default":
            return [
                ("class", self.prediction),
                ("words", f"{sure} won by default: no concept speaks for it against "),
                ("class", self.runner_up),
                ("words", "."),
            ]
        pieces: list[Piece] = [
            ("words", "Classified as "),
            ("class", self.prediction),
            ("words", f"{sure} rather than "),
            ("class", self.runner_up),
        ]
        for at, concept in enumerate(self.deciding):
            joint = " and " if at == len(self.deciding) - 1 else ", "
            pieces += [("words", joint if at else " because of "), ("concept", concept)]
        return [*pieces, ("words", f", {_ORIGINS[self.origin]}.")]

    def __str__(self) -> str:
        return "".join(f"“{text}”" if kind == "concept" else text for kind, text in self.pieces())


def percent(share: float) -> str:
    """Rounding never claims certainty."""
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def verdict_of(explanation: "Explanation") -> Verdict:
    classifier, reading = explanation.classifier, explanation.reading
    vectors = classifier.bottleneck.directions
    is_what_if = explanation.scenario != explanation.scenario.plain()
    outcome = (explanation.prediction, explanation.confidence, explanation.runner_up, is_what_if)
    held = {classifier.concept_index(name) for name, _ in explanation.scenario.activations}
    if explanation.lacks_evidence:
        return Verdict("too little evidence", *outcome)

    first, second = explanation.ranking[:2]
    pushes = explanation.class_contributions[:, first] - explanation.class_contributions[:, second]
    # An MLP also learns from a concept's absence, which is no reason to name it.
    pushes = torch.where(explanation.gated > 0, pushes, 0)
    # Another class's concept can also tip the balance, but is named only for want of an own one.
    own_pushes = torch.where(torch.tensor(explanation.speaks_for) == first, pushes, 0)
    if own_pushes.sum() >= _OWN_ENOUGH * pushes.relu().sum():
        pushes = own_pushes
    strongest, positions = pushes.topk(min(_MOST_NAMED, len(pushes)))
    if strongest[0] <= 1e-6:
        return Verdict("default", *outcome)
    positions = positions[strongest >= _WORTH_NAMING * strongest[0]]
    per_unit = pushes[positions] / explanation.activations[positions]
    own = reading.own_share(per_unit[None] @ vectors[positions])
    origin = (
        "only own" if own > 0.999 else "own" if own > 0.6 else "both" if own > 0.4 else "neighbours"
    )
    if held.issuperset(positions.tolist()):
        origin = "set"
    return Verdict("concepts", *outcome, tuple(classifier.concepts[at] for at in positions), origin)
