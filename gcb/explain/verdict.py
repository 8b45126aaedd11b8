"""A prediction in one plain sentence."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcb.arrays import Floats, largest_first
from gcb.concepts.concept import same_words

Piece = tuple[Literal["words", "class", "concept", "quote"], str]
Kind = Literal["concepts", "default", "too little evidence", "nothing to quote"]
Place = Literal[
    "own", "own and more nearby", "neighbour", "two links away", "several", "cell", "set"
]
_MOST_NAMED = 3
_WORTH_NAMING = 0.35  # of the strongest concept's push
_PLACES: dict[Place, str] = {
    "own": "in its own text",
    "own and more nearby": "in its own text, and more in its neighbours'",
    "neighbour": "in a neighbour's text",
    "two links away": "in a text two links away",
    "several": "in its neighbours' texts",
    "set": "as you set it",
}


@dataclass(frozen=True)
class Reason:
    """A cited concept, and the words that it is cited for."""

    concept: str
    quote: str = ""  # empty where the model quotes nothing, or the concept was set by hand
    place: Place | None = None
    where: str = ""  # in place of its usual words: the column, or how the neighbour is linked

    def __str__(self) -> str:
        return _written(self.pieces())

    def pieces(self) -> Iterator[Piece]:
        """Its part of the sentence; see `Verdict.pieces`."""
        yield "concept", self.concept
        if self.place is None:
            return
        where, quote, name = (
            self.where or _PLACES[self.place],
            *map(same_words, (self.quote, self.concept)),
        )
        if self.place == "cell" and name.endswith(f" {quote}"):
            return
        if quote and quote != name:
            yield from (("words", " ("), ("quote", self.quote), ("words", f" {where})"))
        else:
            yield "words", f" ({where})"


@dataclass(frozen=True)
class ClassVerdict:
    """Why a node got one of several classes, or did not. `str` gives the sentence."""

    name: str
    is_given: bool
    probability: float
    threshold: float
    reasons: tuple[Reason, ...]  # that speak for it
    against: tuple[Reason, ...] = ()
    missing: tuple[str, ...] = ()  # concepts that usually give the class, and are absent

    def __str__(self) -> str:
        return _written(self.pieces())

    def pieces(self) -> list[Piece]:
        """See `Verdict.pieces`."""
        if self.is_given:
            return [("words", "Classified as "), *self.claim(), ("words", ".")]
        return [("words", "Not "), *self.denial()]

    def claim(self) -> Iterator[Piece]:
        """A given class, and its reasons."""
        yield from (("class", self.name), ("words", f" ({percent(self.probability)})"))
        yield from _listed(" because of ", self.reasons)

    def denial(self) -> Iterator[Piece]:
        """A class that was not given, and why."""
        reached, needed = percent(self.probability), percent(self.threshold)
        needed = "a little more" if reached == needed else needed
        yield from (("class", self.name), ("words", f" ({reached}; it needs {needed})"))
        if self.reasons:
            yield from _listed(": not enough is said by ", self.reasons)
        else:
            yield "words", ": next to nothing speaks for it"
        yield from _listed(". Against it: ", self.against)
        yield from _listed(". Its usual signs are absent: ", list(map(Reason, self.missing)))
        yield "words", "."


def _listed(opening: str, reasons: Sequence[Reason]) -> Iterator[Piece]:
    for at, reason in enumerate(reasons):
        yield "words", opening if not at else " and " if at == len(reasons) - 1 else ", "
        yield from reason.pieces()


@dataclass(frozen=True)
class Verdict:
    """`str` gives the sentence."""

    kind: Kind
    prediction: str
    confidence: float
    runner_up: str
    is_what_if: bool
    reasons: tuple[Reason, ...] = ()
    own_share: float | None = None  # of the reasons, in a model whose concepts are only resembled
    # With several labels: each class that was given, or else the one that came nearest.
    classes: tuple[ClassVerdict, ...] = ()

    @property
    def deciding(self) -> tuple[str, ...]:
        """The names of the concepts that the sentence cites, in its order."""
        return tuple(reason.concept for reason in self.reasons)

    def pieces(self) -> list[Piece]:
        """The sentence in parts, so that a page can colour classes and link concepts."""
        (kind, first), *rest = pieces = list(self._statement())
        if not self.is_what_if:
            return pieces
        first = first[0].lower() + first[1:] if kind == "words" else first
        return [("words", "With these changes, "), (kind, first), *rest]

    def __str__(self) -> str:
        return _written(self.pieces())

    def _statement(self) -> Iterator[Piece]:
        sure = f" ({percent(self.confidence)})"
        if self.classes:
            yield from self._of_several()
        elif self.kind in _GUESSES:
            yield from (("words", _GUESSES[self.kind]), ("class", self.prediction))
            yield "words", f"{sure} is only a guess."
        elif self.kind == "default":
            yield "class", self.prediction
            yield "words", f"{sure} won by default: no concept speaks for it against "
            yield from (("class", self.runner_up), ("words", "."))
        else:
            yield from (("words", "Classified as "), ("class", self.prediction))
            yield from (("words", f"{sure} rather than "), ("class", self.runner_up))
            yield from _listed(self._because(), self.reasons)
            yield "words", "."

    def _of_several(self) -> Iterator[Piece]:
        if self.kind == "nothing to quote":
            yield "words", "No class is given: nothing in its text can be quoted for any concept."
        elif not self.classes[0].is_given:
            yield "words", "No class is given. The nearest is "
            yield from self.classes[0].denial()
        else:
            for at, each in enumerate(self.classes):
                is_last = at == len(self.classes) - 1
                yield "words", "Classified as " if not at else "; and as " if is_last else "; as "
                yield from each.claim()
            yield "words", "."

    def _because(self) -> str:
        if (own := self.own_share) is None:
            return " because of "
        whose = (
            "its own text" if own > 0.999
            else "mostly its own text" if own > 0.6
            else "its own text, like its neighbours'," if own > 0.4
            else "mostly its neighbours' text"
        )  # fmt: skip
        return f" because {whose} resembles "


_GUESSES = {
    "too little evidence": "There is too little evidence to classify this node: its text is empty, "
    "off topic or in another language, so ",
    "nothing to quote": "There is too little evidence to classify this node: nothing in its text "
    "can be quoted for any concept, so ",
}


def _written(pieces: Iterable[Piece]) -> str:
    return "".join(f"“{text}”" if kind in ("concept", "quote") else text for kind, text in pieces)


def percent(share: float) -> str:
    """Rounding never claims certainty."""
    return ">99%" if share > 0.99 else "<1%" if share < 0.01 else f"{share:.0%}"


def deciding_concepts(contributions: Floats, pushes: Floats) -> list[int]:
    """The concepts to cite, the strongest push first.

    Both are (concepts,): what each adds to the predicted logit, and to its lead over the runner-up.
    The greatest of each is always cited. One that only speaks against the runner-up is no third.
    """
    helpful = np.flatnonzero(pushes > 1e-6)
    if not len(helpful):
        return []
    order = helpful[largest_first(pushes[helpful])].tolist()
    greatest = int(contributions.argmax())
    cited = {order[0], greatest} & set(order)
    for at in order:
        is_worth_it = pushes[at] >= _WORTH_NAMING * pushes[order[0]] and contributions[at] > 0
        if len(cited) < _MOST_NAMED and is_worth_it:
            cited.add(at)
    return [at for at in order if at in cited]


def without_repeats(reasons: Sequence[Reason], greatest: str) -> tuple[Reason, ...]:
    """Words are cited once, unless the second concept that they count for is the `greatest`."""
    kept: list[Reason] = []
    for reason in reasons:
        quote, earlier = (
            same_words(reason.quote),
            (same_words(other.quote) for other in kept if other.place != "cell"),
        )
        is_repeat = any(quote and other and (quote in other or other in quote) for other in earlier)
        if reason.concept == greatest or reason.place == "cell" or not is_repeat:
            kept.append(reason)
    return tuple(kept)
