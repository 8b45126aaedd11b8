"""The words around a quote, and the sentences that best match a concept."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from gcb.arrays import Halves
from gcb.text.encoder import TextEncoder
from gcb.text.words import BREAK

# An end is a stop before a new start, but not the dot of an initial or of "e.g." and "et al.".
_END = re.compile(r"(?<!\b\w)(?<!\bal)[.!?؟][\"'”’)]*\s+(?![a-z])|[。！？]+|\n\s*")
WEAK_MATCH = 0.25
_NEAR_BEST = 0.9
_MOST_HIGHLIGHTED = 3
_CONTEXT = 70  # characters on each side of a quote


@dataclass(frozen=True)
class Sentence:
    """Its `match` is a likeness, and no share of anything."""

    text: str  # with the spaces after it, so that a text's sentences join to give it back
    match: float = 0.0  # cosine with the concept
    highlighted: bool = False


def in_context(passage: str, start: int, end: int, width: int = _CONTEXT) -> tuple[str, str, str]:
    """The words before a quote, the quote, and those after, within the title or the text."""
    before = passage[max(0, start - width) : start].rpartition(BREAK)[2]
    after = passage[end : end + width].partition(BREAK)[0]
    if len(before) == width:
        before = "…" + (before.partition(" ")[2] or before)
    if len(after) == width:
        after = (after.rpartition(" ")[0] or after) + "…"
    return before, passage[start:end], after


def split_sentences(text: str) -> list[str]:
    """Pieces that join to give the text back."""
    ends = [end.end() for end in _END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


@lru_cache(maxsize=256)
def _embedded(encoder: TextEncoder, sentences: tuple[str, ...]) -> Halves:
    return encoder.embed_typed(sentences)


def matched(encoder: TextEncoder, title: str, text: str, concept: str) -> list[Sentence]:
    """The title, even if empty, then the text's sentences. A weak match highlights nothing."""
    sentences = (title, *split_sentences("" if text == title else text))
    matches = _embedded(encoder, sentences).astype(np.float32) @ _embedded(encoder, (concept,))[0]
    best = np.sort(matches)[::-1][:_MOST_HIGHLIGHTED]
    bar = max(WEAK_MATCH, _NEAR_BEST * float(best[0]), float(best[-1]))
    return [
        Sentence(sentence, match, match >= bar)
        for sentence, match in zip(sentences, matches.tolist(), strict=True)
    ]
