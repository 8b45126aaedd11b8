"""Candidate concepts from the graph's own texts: noun phrases that name a topic."""

from collections.abc import Sequence

from gcb.concepts.mining.candidates import ranked_phrases
from gcb.concepts.mining.corpus import Corpus
from gcb.concepts.mining.english import English
from gcb.concepts.mining.german import German
from gcb.concepts.mining.grammar import Grammar
from gcb.concepts.mining.romance import Romance
from gcb.concepts.mining.tokens import tokenize
from gcb.graph.language import by_language, even_sample

_GRAMMARS: dict[str, type[Grammar]] = {"en": English, "de": German, "fr": Romance, "es": Romance}
_DOCUMENTS = 25_000
_BYTES = 3_300_000  # a Chinese character takes three, and is as slow to read as three letters
_EXCERPT = 4000  # characters of one document


def mine_phrases(documents: Sequence[str], limit: int = 2000) -> list[str]:
    """At most `limit` distinct noun phrases in their usual spelling, the best first.

    Each language of a mixed corpus gets places in the list in proportion to its documents.
    """
    places = [
        (rank / len(texts), phrase)
        for language, texts in by_language(_sample(documents)).items()
        for rank, phrase in enumerate(_mine(texts, language))
    ]
    return list(dict.fromkeys(phrase for _, phrase in sorted(places)))[:limit]


def _mine(texts: Sequence[str], language: str) -> list[str]:
    corpus = Corpus([tokenize(text, language) for text in texts])
    grammar = _GRAMMARS.get(language, Grammar)(corpus, language)
    return ranked_phrases(grammar) or ranked_phrases(Grammar(corpus, language))


def _sample(documents: Sequence[str]) -> list[str]:
    texts = list(dict.fromkeys(text[:_EXCERPT] for text in even_sample(documents, _DOCUMENTS)))
    size = sum(len(text.encode(errors="ignore")) for text in texts)
    return even_sample(texts, len(texts) * _BYTES // max(1, size))
