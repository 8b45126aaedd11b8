"""The paper's three filters (appendix B.2): too long, a class's name, or said already."""

from collections.abc import Iterable

from gcb.concepts.phrases import Phrases

MAX_TOKENS = 10
MAX_SIMILARITY = 0.85


def admissible(candidates: Phrases, classes: Phrases) -> Phrases:
    """The candidates that are short and do not merely name a class."""
    likeness = (candidates.vectors @ classes.vectors.T).amax(dim=1).tolist()
    return candidates.take(
        position
        for position, name in enumerate(candidates.names)
        if len(name.split()) <= MAX_TOKENS and likeness[position] <= MAX_SIMILARITY
    )


def distinct(candidates: Phrases, order: Iterable[int], limit: int) -> Phrases:
    """The first `limit` candidates of `order` that repeat no earlier one."""
    kept: list[int] = []
    nearest = candidates.vectors.new_zeros(len(candidates))
    for position in order:
        if len(kept) == limit:
            break
        if nearest[position] <= MAX_SIMILARITY:
            kept.append(position)
            nearest = nearest.maximum(candidates.vectors @ candidates.vectors[position])
    return candidates.take(kept)
