"""Choosing the words that a sentence quotes for a concept."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache

from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Trace, Use
from gcb.bottleneck.link_weights import LinkWeights
from gcb.explain.link_words import linked
from gcb.explain.verdict import Place, Reason

_OWN_WORTH_QUOTING = 0.1  # of a concept; with less, the sentence quotes the neighbours
_USES_COMPARED = 30  # the largest; around a hub there are thousands
_SAYS_THE_NAME = 4


def quoted(focus: Focus, use: Use) -> str:
    """The words of a use, as the node writes them."""
    if use.column:
        return focus.embedded.graph.columns[use.column][use.row][use.start : use.end]
    return focus.passage(use.row)[use.start : use.end]


def reason_for(trace: Trace, concept: int, name: str, weights: LinkWeights) -> Reason:
    """Quotes the node's own words if they count for much, or else its neighbours' commonest."""
    focus = trace.focus
    own = trace.uses(concept, row=focus.row)
    if own and own[0].column:
        return Reason(name, quoted(focus, own[0]), "cell", f"in its column “{own[0].column}”")
    if (own_share := sum(use.share for use in own)) >= _OWN_WORTH_QUOTING:
        quote = quoted(focus, most_telling(name, own)[0])
        return Reason(name, quote, "own" if own_share >= 0.5 else "own and more nearby")
    others = [use for use in trace.uses(concept, _USES_COMPARED) if use.row != focus.row]
    if not others:
        return Reason(name)
    saying = most_telling(name, others)
    first_hop = set(focus.first_hop.tolist())
    near = [use for use in saying if use.row in first_hop]
    place: Place = "several" if near[1:] else "neighbour" if near else "two links away"
    return Reason(name, quoted(focus, (near or saying)[0]), place, _along(focus, near, weights))


def _along(focus: Focus, uses: Sequence[Use], weights: LinkWeights) -> str:
    """Names the weightiest link to the quoted neighbour, and counts those who say it so linked."""
    if not uses or not (kinds := focus.kinds_of_link(uses[0].row)):
        return ""
    counts = Counter(kind for use in uses for kind in focus.kinds_of_link(use.row))
    kind = max(kinds, key=lambda kind: (weights.of(kind), counts[kind]))
    return f"in {linked(kind, counts[kind])}"


def most_telling(name: str, uses: Sequence[Use]) -> list[Use]:
    """The uses of the one phrase to quote for a concept, from `uses` in order of share.

    It is the phrase that supplies most, with a preference for one that has the name's own words.
    Where a text says "neural networks", it is not quoted for "neural".
    """
    if len(uses) == 1:
        return list(uses)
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


@lru_cache(8192)
def _openings(phrase: str) -> frozenset[str]:
    words = phrase.casefold().replace("-", " ").split() or [""]
    return frozenset(word.rstrip("s,")[:5] for word in words)
