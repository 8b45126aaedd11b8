"""French and Spanish noun phrases: a noun, then an adjective or "de" and another noun."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from gcb.text.mining.corpus import Corpus, after, before
from gcb.text.mining.grammar import Grammar, Span, Standing, Words
from gcb.text.mining.wordlists import general_frequencies, stop_words, word_classes

# Over one letter a token: Head noun, other Nominal, Link. The look-ahead lets matches overlap.
_PHRASE = re.compile(rb"(?=(HN?)(LHN?)?)")
_NUMBER_ENDINGS = (("", "s"), ("", "es"), ("", "x"), ("al", "aux"), ("z", "ces"), ("ón", "ones"))
_PLURAL = re.compile(r"(?<=...)e?[sx]?$")
_BOTH_NUMBERS = 0.04  # the rarer of singular and plural, as a share of the commoner
_INFINITIVE = ("ar", "er", "ir")


class Romance(Grammar):
    """French and Spanish noun phrases."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        super().__init__(corpus, language)
        self.classes = word_classes(language)

    def occurrences(self) -> Iterator[tuple[int, int, Standing]]:
        corpus, classes = self.corpus, self.classes
        closed = (classes[name] for name in ("determiners", "prepositions", "vague"))
        content = self.content(stop_words(self.language).union(*closed))
        declines = corpus.spread(map(self._declines, corpus.words))
        infinitive = corpus.spread(word.endswith(_INFINITIVE) for word in corpus.words) & ~declines
        determiner = corpus.among(classes["determiners"])
        determined = after(determiner | (corpus.among(classes["vague"]) & after(determiner)))
        opened = after(corpus.among(classes["prepositions"]) | corpus.sentence_end)
        head = content & ((determined & ~infinitive) | (opened & declines))
        link = corpus.among(classes["links"])
        follower = content & declines & ~before(corpus.among(classes["articles"]))
        letters = np.select([head, follower, link], list(b"HNL"), ord("."))
        # The "olive" of "huile d'olive", but not of "étude de l'olive".
        topical = content & ~corpus.among(classes["boilerplate"])
        complement = after(link & after(topical & (head | declines)))
        for match in _PHRASE.finditer(letters.astype(np.uint8).tobytes()):
            start, end = match.span(1)
            if match[2]:
                yield start, match.end(2), Standing.WHOLE
            complete = end - start > 1 or not (match[2] or complement[start])
            yield start, end, Standing.WHOLE if complete else Standing.PART
            if end - start > 1:
                yield start, start + 1, Standing.PART

    def key(self, phrase: Words) -> str | None:
        if self.corpus.words[phrase[0]] in self.classes["boilerplate"]:
            return None
        words = (self.corpus.words[word] for word in phrase)
        return "".join(_PLURAL.sub("", word) for word in words).replace("-", "").replace("ó", "o")

    def name(self, spans: Sequence[Span], *, lenient: bool) -> str | None:
        name = super().name(spans, lenient=lenient)
        return None if name and name.split()[0].istitle() else name  # people and places

    def _declines(self, word: str) -> bool:
        """Nouns and adjectives are in use in both numbers; "observe" and "observan" are not."""
        known = general_frequencies(self.language)
        if word not in known:
            return True  # jargon
        third_plural = word + ("nt" if self.language == "fr" else "n")
        if known.get(third_plural, 0) > known.get(word + "s", 1):  # "utilises" is no plural
            return False
        others = (
            word.removesuffix(old) + new
            for endings in _NUMBER_ENDINGS
            for old, new in (endings, endings[::-1])
            if word.endswith(old)
        )
        ratios = (known.get(other, 0) / known[word] for other in others)
        return any(_BOTH_NUMBERS < ratio < 1 / _BOTH_NUMBERS for ratio in ratios)
