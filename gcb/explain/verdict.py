"""A prediction in one plain sentence."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gcb.arrays import Floats, largest_first
from gcb.bottleneck.interface import Use
from gcb.concepts.concept import same_words

Piece = tuple[Literal["words", "class", "concept", "quote"], str]
Kind = Literal["concepts", "default", "too little evidence", "nothing to quote"]
Place = Literal["own", "own and more nearby", "neighbour", "two links away", "several", "set"]
_MOST_NAMED = 3
_WORTH_NAMING = 0.35  # of the strongest concept's push
_SAYS_THE_NAME = 4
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

    def __str__(self) -> str:
        return _written(self.pieces())

    def pieces(self) -> Iterator[Piece]:
        """Its part of the sentence; see `Verdict.pieces`."""
        yield "concept", self.concept
        if self.place is None:
            return
        where = _PLACES[self.place]
        if self.quote and same_words(self.quote) != same_words(self.concept):
            yield from (("words", " ("), ("quote", self.quote), ("words", f" {where})"))
        else:
            yield "words", f" ({where})"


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
        if self.kind in _GUESSES:
            yield from (("words", _GUESSES[self.kind]), ("class", self.prediction))
            yield "words", f"{sure} is only a guess."
        elif self.kind == "default":
            yield "class", self.prediction
            yield "words", f"{sure} won by default: no concept speaks for it against "
            yield from (("class", self.runner_up), ("words", "."))
        else:
            yield from (("words", "Classified as "), ("class", self.prediction))
            yield from (("words", f"{sure} rather than "), ("class", self.runner_up))
            for at, reason in enumerate(self.reasons):
                joint = " and " if at == len(self.reasons) - 1 else ", "
                yield "words", joint if at else self._because()
                yield from reason.pieces()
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


def most_telling(name: str, uses: Sequence[Use]) -> list[Use]:
    """The uses of the one phrase to quote for a concept, from `uses` in order of share.

    It is the phrase that supplies most, with a preference for one that has the name's own words.
    Where a text says "neural networks", it is not quoted for "neural".
    """
    supplied: dict[str, float] = defaultdict(float)
    for use in uses:
        supplied[use.phrase] += use.share
    named = _openings(name)

    def worth(phrase: str) -> float:
        return supplied[phrase] * (1 + _SAYS_THE_NAME * len(named & _openings(phrase)) / len(named))

    phrase = max(supplied, key=worth)
    best, *more = found = [use for use in uses if use.phrase == phrase]
    around = (u for u in uses if u.row == best.row and u.start <= best.start and best.end <= u.end)
    return found if more else [max(around, key=lambda use: use.end - use.start)]


def _openings(phrase: str) -> set[str]:
    return {word.rstrip("s,")[:5] for word in phrase.casefold().replace("-", " ").split()} or {""}


def without_repeats(reasons: Sequence[Reason], greatest: str) -> tuple[Reason, ...]:
    """Words are cited once, unless the second concept that they count for is the `greatest`."""
    kept: list[Reason] = []
    for reason in reasons:
        quote, earlier = same_words(reason.quote), (same_words(other.quote) for other in kept)
        is_repeat = any(quote and other and (quote in other or other in quote) for other in earlier)
        if reason.concept == greatest or not is_repeat:
            kept.append(reason)
    return tuple(kept)
