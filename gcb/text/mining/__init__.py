"""Candidate concepts from the graph's own texts: noun phrases that name a topic."""

from collections.abc import Sequence

from gcb.text.language import by_language, even_sample
from gcb.text.mining.candidates import ranked_phrases
from gcb.text.mining.corpus import Corpus
from gcb.text.mining.english import English
from gcb.text.mining.german import German
from gcb.text.mining.grammar import Grammar
from gcb.text.mining.romance import Romance
from gcb.text.mining.tokens import tokenize

_GRAMMARS: dict[str, type[Grammar]] = {"en": English, "de": German, "fr": Romance, "es": Romance}
_PHRASES = 2000
_DOCUMENTS = 25_000
_BYTES = 3_300_000  # a Chinese character takes three, and is as slow to read as three letters
_EXCERPT = 4000  # characters of one document


def mine_phrases(documents: Sequence[str], limit: int = _PHRASES) -> list[str]:
    """At most `limit` distinct noun phrases in their usual spelling, the best first.

    Each language of a mixed corpus gets places in the list in proportion to its documents.
    """
    places = [
        (rank / len(texts), phrase)
        for language, texts in by_language(_sample(documents)).items()
        for rank, phrase in enumerate(_mine(texts, language)[:limit])
    ]
    return list(dict.fromkeys(phrase for _, phrase in sorted(places)))[:limit]


def _mine(texts: Sequence[str], language: str) -> list[str]:
    corpus = Corpus([tokenize(text, language) for text in texts])
    grammar = _GRAMMARS.get(language, Grammar)(corpus, language)
    return ranked_phrases(grammar) or ranked_phrases(Grammar(corpus, language))


def _sample(documents: Sequence[str]) -> list[str]:
    """Distinct excerpts."""
    excerpts = list(dict.fromkeys(text[:_EXCERPT] for text in even_sample(documents, _DOCUMENTS)))
    size = sum(len(text.encode(errors="ignore")) for text in excerpts)
    return even_sample(excerpts, len(excerpts) * _BYTES // max(1, size))
