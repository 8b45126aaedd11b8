"""German noun phrases: a noun, which has a capital, and perhaps an adjective before it."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from gcb.text.mining.corpus import Corpus, after, before
from gcb.text.mining.grammar import Grammar, Span, Standing, Words
from gcb.text.mining.wordlists import general_frequencies, stop_words, word_classes

_INFLECTED = re.compile(r"(.{3,})e[mnrs]?")


class German(Grammar):
    """Noun phrases by their capitals and endings."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        super().__init__(corpus, language)
        self.classes = word_classes(language)
        self.determined = after(corpus.among(self.classes["determiners"]))

    def occurrences(self) -> Iterator[tuple[int, int, Standing]]:
        corpus = self.corpus
        content = self.content(stop_words(self.language))
        lower = corpus.spread(spelling and spelling.islower() for spelling in corpus.spellings)
        capital = content & corpus.capital & ~lower
        stems = [self._adjective_stem(word) for word in corpus.words]
        adjective = corpus.spread(stems) & before(capital)
        noun = capital & ~adjective
        adjective &= content & corpus.spread(stem not in self.classes["vague"] for stem in stems)
        # Two nouns in a row within a sentence are usually a person's name.
        person = noun & before(noun) & corpus.telling_case & ~self.determined & ~after(adjective)
        genitive = after(corpus.among(self.classes["genitives"])) & corpus.spread(
            word.endswith("s") for word in corpus.words
        )
        # A capital at the start of a sentence proves nothing.
        unproven = corpus.spread(spelling is None for spelling in corpus.spellings)
        for token in np.flatnonzero(noun & ~person & ~after(person) & ~genitive).tolist():
            standing = Standing.DOUBTFUL if unproven[token] else Standing.WHOLE
            if adjective[token - 1]:
                yield token - 1, token + 1, standing
            yield token, token + 1, standing

    def key(self, phrase: Words) -> str | None:
        if self.corpus.words[phrase[-1]] in self.classes["boilerplate"]:
            return None
        return super().key(phrase)

    def name(self, spans: Sequence[Span], *, lenient: bool) -> str | None:
        """Only in a dictionary form: "schwarze Löcher", and not "(mit) schwarzen Löchern"."""
        plain = [
            (start, end)
            for start, end in spans
            if end - start == 1 or not self.corpus.form(start).endswith(("en", "em"))
        ]
        return super().name(plain, lenient=lenient) if plain else None

    def preference(self, span: Span) -> int:
        return 1 if self.determined[span[0]] else 5

    def likely_spelling(self, form: str) -> str:
        return form.lower() if self._adjective_stem(form.lower()) else form

    def _adjective_stem(self, word: str) -> str | None:
        """Only adjectives take all of -er, -es and -em; verbs and nouns end in -e and -en too."""
        match = _INFLECTED.fullmatch(word)
        if not match:
            return None
        known = general_frequencies(self.language)
        stem = match[1]
        typical = stem.endswith(("isch", "lich", "ig", "iv", "ell"))
        return stem if typical or all(stem + end in known for end in ("er", "es", "em")) else None
