"""What the miner needs to know about a language, and a plain reading that fits any."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from gcb.text.mining.corpus import Corpus, Mask, after, before
from gcb.text.mining.wordlists import stop_words

Span = tuple[int, int]  # a first token, and the one after the last
Words = tuple[int, ...]  # numbers in the corpus's vocabulary

_BOUND = 0.2
_UNSPACED = ("zh", "yue", "wuu", "ja")


class Standing(IntEnum):
    """What one occurrence shows about a phrase."""

    PART = 0  # inside a longer noun phrase
    DOUBTFUL = 1  # complete, unless a verb has been taken for one of its words
    WHOLE = 2  # a complete noun phrase


class Grammar:
    """Reads one corpus. Knowing only stop words, it offers other words and recurring pairs."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        self.corpus = corpus
        self.language = language

    def occurrences(self) -> Iterator[tuple[int, int, Standing]]:
        """The span of each noun phrase, and of its parts that keep its head."""
        corpus = self.corpus
        content = self.content(stop_words(self.language))
        paired = corpus.bound_to_next(content & before(content), _BOUND, least=2)
        inside = paired | after(paired)
        for start in np.flatnonzero(content).tolist():
            if paired[start]:
                yield start, start + 2, Standing.WHOLE
            yield start, start + 1, Standing.PART if inside[start] else Standing.WHOLE

    def key(self, phrase: Words) -> str | None:
        """Equal for the variants of one phrase. None for boilerplate."""
        return "".join(self._stems[word] for word in phrase).replace("-", "")

    def name(self, spans: Sequence[Span], *, lenient: bool) -> str | None:
        """How to write the phrase that has these whole occurrences. None if it names no topic."""
        words = (self.spelling(token) for token in range(*self.usual_variant(spans)[0]))
        return ("" if self.language in _UNSPACED else " ").join(words).replace("' ", "'")

    def without_filler(self, phrase: Words) -> Words:
        """The words that carry the phrase's meaning."""
        return phrase

    def content(self, excluded: frozenset[str]) -> Mask:
        """Per token: a word of several letters that is not `excluded`."""
        corpus = self.corpus
        return corpus.spread(
            written and len(word) > 1 and word not in excluded
            for word, written in zip(corpus.words, corpus.written, strict=True)
        )

    def usual_variant(self, spans: Sequence[Span]) -> list[Span]:
        """The spans of the most common wording, each counted by its `preference`."""
        wordings = [self.corpus.words_in(span) for span in spans]
        votes: Counter[Words] = Counter()
        for wording, span in zip(wordings, spans, strict=True):
            votes[wording] += self.preference(span)
        usual = votes.most_common(1)[0][0]
        return [span for wording, span in zip(wordings, spans, strict=True) if wording == usual]

    def preference(self, span: Span) -> int:
        """How many votes this use has for its wording."""
        return 1

    def spelling(self, token: int) -> str:
        """How the word at that position is usually written."""
        corpus = self.corpus
        return corpus.spellings[corpus.word_at[token]] or self.likely_spelling(corpus.form(token))

    def likely_spelling(self, form: str) -> str:
        """For a word that the corpus shows only in headings or at the start of a sentence."""
        return form.lower() if form.istitle() or (form.isupper() and len(form) > 4) else form

    @cached_property
    def _stems(self) -> list[str]:
        import Stemmer

        try:
            return list(Stemmer.Stemmer(self.language).stemWords(self.corpus.words))
        except KeyError:  # Snowball does not know this language
            return self.corpus.words
