"""The paper's three filters (appendix B.2): too long, a class's name, or said already."""

import re
from collections.abc import Iterable

import Stemmer
import torch

from gcb.concepts.phrases import Phrases

MAX_TOKENS = 10
MAX_SIMILARITY = 0.85
_LIST_JOINTS = re.compile(r"\b(?:and|or)\b|[,/]| & ")


def admissible(candidates: Phrases, classes: Phrases) -> Phrases:
    """The candidates that are short and do not merely name a class."""
    likeness = (candidates.vectors @ classes.vectors.T).amax(dim=1).tolist()
    return candidates.take(
        position
        for position, name in enumerate(candidates.names)
        if len(name.split()) <= MAX_TOKENS and likeness[position] <= MAX_SIMILARITY
    )


def without_class_words(candidates: Phrases, classes: Phrases) -> Phrases:
    """Drop the class names that a cosine misses: "mysteries" for "Mystery and thriller"."""
    stemmer = Stemmer.Stemmer("english")

    def stems(name: str) -> frozenset[str]:
        return frozenset(stemmer.stemWords(re.findall(r"[^\W_]+", name)))

    names = [name.casefold() for name in classes.names]
    taken = {stems(part) for name in names for part in (name, *_LIST_JOINTS.split(name))}
    return candidates.take(
        position
        for position, name in enumerate(candidates.names)
        if stems(name.casefold()) not in taken
    )


def distinct(candidates: Phrases, order: Iterable[int], limit: int) -> list[int]:
    """The first `limit` positions in `order` that repeat no earlier one."""
    kept: list[int] = []
    repeats = torch.zeros(len(candidates), dtype=torch.bool)
    for position in order:
        if len(kept) == limit:
            break
        if not repeats[position]:
            kept.append(position)
            repeats |= candidates.vectors @ candidates.vectors[position] > MAX_SIMILARITY
    return kept
