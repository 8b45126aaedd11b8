"""The sentences of a text that best match a concept. This is a match, not an exact share."""

import re
from dataclasses import dataclass
from functools import lru_cache

from torch import Tensor

from gcb.text.encoder import TextEncoder

# An end is a stop before a new start, but not the dot of an initial or of "e.g." and "et al.".
_END = re.compile(r"(?<!\b\w)(?<!\bal)[.!?؟][\"'”’)]*\s+(?![a-z])|[。！？]+|\n\s*")
WEAK_MATCH = 0.25
_NEAR_BEST = 0.9
_MOST_HIGHLIGHTED = 3


@dataclass(frozen=True)
class Sentence:
    text: str  # with the spaces after it, so that a text's sentences join to give it back
    match: float = 0.0  # cosine with the concept
    highlighted: bool = False


def split_sentences(text: str) -> list[str]:
    ends = [end.end() for end in _END.finditer(text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [piece for piece in pieces if piece]


@lru_cache(maxsize=256)
def _embedded(encoder: TextEncoder, sentences: tuple[str, ...]) -> Tensor:
    return encoder.embed_typed(sentences)


def matched(encoder: TextEncoder, title: str, text: str, concept: Tensor) -> list[Sentence]:
    """The title, even if empty, then the text's sentences. A weak match highlights nothing."""
    sentences = (title, *split_sentences("" if text == title else text))
    matches = _embedded(encoder, sentences).float() @ concept
    best = matches.topk(min(_MOST_HIGHLIGHTED, len(sentences))).values
    bar = max(WEAK_MATCH, _NEAR_BEST * float(best[0]), float(best[-1]))
    return [
        Sentence(sentence, match, match >= bar)
        for sentence, match in zip(sentences, matches.tolist(), strict=True)
    ]
