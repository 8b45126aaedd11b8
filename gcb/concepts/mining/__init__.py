"""Candidate concepts from the graph's own texts: noun phrases that name a topic."""

from collections.abc import Sequence

from gcb.concepts.mining.candidates import ranked_phrases
from gcb.concepts.mining.corpus import Corpus, tokenize
from gcb.concepts.mining.english import English
from gcb.graph.language import even_sample

_DOCUMENTS = 25_000
_CHARACTERS = 3_500_000
_EXCERPT = 3000


def mine_phrases(documents: Sequence[str], limit: int = 2000) -> list[str]:
    """At most `limit` distinct noun phrases in their usual spelling, the best first."""
    return ranked_phrases(English(Corpus([tokenize(text) for text in _sample(documents)])), limit)


def _sample(documents: Sequence[str]) -> list[str]:
    texts = list(dict.fromkeys(text[:_EXCERPT] for text in even_sample(documents, _DOCUMENTS)))
    return even_sample(texts, len(texts) * _CHARACTERS // max(1, sum(map(len, texts))))
