"""The paper's three filters (appendix B.2): too long, a class's name, or said already."""

from collections.abc import Iterable

import numpy as np

from gcb.arrays import Mask
from gcb.concepts.phrases import Phrases

MAX_SIMILARITY = 0.85


def names_a_class(candidates: Phrases, classes: Phrases) -> Mask:
    """Which candidates merely name a class."""
    return np.asarray((candidates.vectors @ classes.vectors.T).max(axis=1) > MAX_SIMILARITY)


def distinct(candidates: Phrases, order: Iterable[int], limit: int) -> list[int]:
    """The first `limit` positions in `order` that repeat no earlier one."""
    kept: list[int] = []
    repeats = np.zeros(len(candidates), bool)
    for position in order:
        if len(kept) == limit:
            break
        if not repeats[position]:
            kept.append(position)
            repeats |= candidates.vectors @ candidates.vectors[position] > MAX_SIMILARITY
    return kept
