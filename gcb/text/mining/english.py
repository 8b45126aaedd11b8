"""English noun phrases: modifiers and nouns that end in a noun."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gcb.text.mining.corpus import Corpus, Mask, after, before
from gcb.text.mining.grammar import Grammar, Span, Standing, Words
from gcb.text.mining.lexicon import (
    Entry,
    Kind,
    dictionary_spelling,
    is_ordinary,
    is_proper,
    look_up,
)
from gcb.text.mining.wordlists import general_frequencies, word_classes

# Over one letter a token: Adjective, Participle, Noun, plural S. A plural ends its phrase.
_CHUNK = re.compile(rb"P?[AN]*[NS]")
_LETTERS = np.frombuffer(b".APNNS", np.uint8)  # by Kind
_ACRONYM = re.compile(r"(?![IVX]+$)[A-Z0-9+#]{2,5}s?")  # "Louis XIV" is a name
_LONGEST = 4  # words
_PRIOR_WEIGHT = 2  # the dictionary's opinion counts as this many occurrences
_FIXED = 0.35  # share of a word's uses that follow the same adjective
_FRAGMENT = 0.7  # share of a phrase's uses that follow one and the same word
_COMMON_USES, _COMMON_SHARE = 3, 0.3  # this many uses in lower case show that it is not a name
_TITLED = 0.75  # share of a phrase's uses in Title Case from which it is a name
_WIDESPREAD = 6  # documents that must use a name
_PLACE = 0.25  # share of a name's uses that follow "in" or "the", as a person's do not
_FAMILIAR = 5e-7  # share of everyday text from which a lone name or acronym is widely known
_KEYNESS = 2  # a lone noun must be this many times more common here than in everyday text


class English(Grammar):
    """Noun phrases by a lexicon and the words around them."""

    def __init__(self, corpus: Corpus, language: str) -> None:
        super().__init__(corpus, language)
        self.classes = classes = word_classes("en")
        self.entries = [
            look_up(word) if written else Entry(Kind.OTHER, word)
            for word, written in zip(corpus.words, corpus.written, strict=True)
        ]
        self.kinds = np.array([entry.kind for entry in self.entries])[corpus.word_at]
        # Variables and units, such as "nt"; "AI" and "3D" have capitals.
        self.kinds[
            corpus.spread(form and len(form) < 3 and form.islower() for form in corpus.spellings)
        ] = Kind.OTHER
        self.possessive = corpus.spread(word.endswith("'s") for word in corpus.words)
        self.determined = after(corpus.among(classes["determiners"]) | self.possessive)
        self.governed = after(corpus.among(classes["prepositions"]))
        self.qualified = after(
            corpus.among(classes["praise"] | classes["vague"] | classes["pointers"])
        )
        self.opener = corpus.among(classes["determiners"] | classes["prepositions"] | {"to", ","})
        self.opener |= corpus.sentence_end
        self.placed = after(corpus.among(classes["places"]))
        acronym = np.array([bool(_ACRONYM.fullmatch(form)) for form in corpus.forms])
        self.name_like = corpus.capital & ~acronym[corpus.form_at]
        self.prose = corpus.telling_case.mean() > 0.5  # as opposed to a corpus of headings

    def _verbs(self) -> tuple[Mask, Mask]:
        """Tokens that are verbs here, and tokens of words that are verbs fairly often."""
        corpus, classes = self.corpus, self.classes
        priors = np.array([entry.verb_prior for entry in self.entries])
        plural = self.kinds == Kind.PLURAL
        base = ~plural & (self.kinds != Kind.GERUND)
        introduced = self.determined | (self.governed & (self.kinds != Kind.GERUND))
        as_verb = ~introduced & (
            after(corpus.among(classes["subjects"]))
            | before(corpus.among(classes["determiners"] | classes["objects"]))
            | (base & after(corpus.among({"to"})))
            | ((self.kinds == Kind.GERUND) & after(corpus.among(classes["auxiliaries"])))
            | (plural & after(corpus.among({"this"})))
        )
        as_noun = ~as_verb & (
            introduced
            | after(self.kinds == Kind.ADJECTIVE)
            | before(corpus.among(classes["auxiliaries"] | {"of", "."}))
        )
        verb_uses, noun_uses = corpus.tally(as_verb), corpus.tally(as_noun)
        rate = (verb_uses + _PRIOR_WEIGHT * priors) / (verb_uses + noun_uses + _PRIOR_WEIGHT)
        rate = np.where(priors > 0, rate, 0)[corpus.word_at]
        return ((rate > 0.2) & as_verb) | ((rate > 0.5) & ~as_noun) | (rate > 0.85), rate > 0.2

    def occurrences(self) -> Iterator[tuple[int, int, Standing]]:
        corpus = self.corpus
        verbs, verbal = self._verbs()
        fixed = corpus.bound_to_next(corpus.among(self.classes["vague"]), _FIXED, least=3)
        # "Abstract Genetic algorithms are ..."
        heading = (
            corpus.among(self.classes["boilerplate"]) & corpus.capital & before(corpus.capital)
        )
        kinds = np.select([fixed, verbs | heading], [Kind.ADJECTIVE, Kind.OTHER], self.kinds)
        # "Solving problems" and "uses data" look like noun phrases until an article settles it.
        sure = self.determined | self.qualified
        opened = sure | self.governed | after(corpus.sentence_end)
        bad_start = (
            ((kinds == Kind.GERUND) & ~sure & ~before(kinds == Kind.OTHER))
            | (((kinds == Kind.PARTICIPLE) | verbal) & ~opened)
        ).tolist()
        # A noun before an adjective or a possessive is usually the start of something longer.
        bad_end = ((kinds == Kind.ADJECTIVE) | self.possessive).tolist()
        joins = corpus.spread(word in "-/'" or word[0].isdigit() for word in corpus.words)
        joins |= corpus.hyphenated_elsewhere() & ~self.opener
        continued = after(joins).tolist()  # "4th century BC", "few shot learning"
        for chunk in _CHUNK.finditer(_LETTERS[kinds].tobytes()):
            start, end = chunk.span()
            for first in range(max(start, end - _LONGEST), end):
                if first > start or continued[first]:
                    yield first, end, Standing.PART
                elif bad_start[first] or bad_end[end]:
                    yield first, end, Standing.DOUBTFUL
                else:
                    yield first, end, Standing.WHOLE

    def key(self, phrase: Words) -> str | None:
        lemmas = [self.entries[word].lemma for word in phrase]
        head = lemmas[-1]
        if head in self.classes["boilerplate"] or head in lemmas[:-1]:
            return None
        if head in self.classes["light"] and self.classes["vague"].issuperset(lemmas[:-1]):
            return None
        return (
            None if "-".join(lemmas) in self.classes["stock"] else "".join(lemmas).replace("-", "")
        )

    def without_filler(self, phrase: Words) -> Words:
        padded = len(phrase) > 2 and self.entries[phrase[-1]].lemma in self.classes["containers"]
        return phrase[:-1] if padded else phrase

    def name(self, spans: Sequence[Span], *, lenient: bool) -> str | None:
        corpus = self.corpus
        usual = self.usual_variant(spans)
        phrase = corpus.words_in(usual[0])
        words = [self.spelling(token) for token in range(*usual[0])]
        if len(phrase) == 1 and not self._stands_alone(phrase[0], words[0], lenient=lenient):
            return None
        leaders = Counter(corpus.word_at[at - 1] for at, _ in spans if not self.opener[at - 1])
        if not lenient and max(leaders.values(), default=0) >= max(3, _FRAGMENT * len(spans)):
            return None  # "(answer) set programming"
        heads = np.array([end - 1 for _, end in spans])
        common = np.count_nonzero(~self.name_like[heads])
        running = [span for span in usual if corpus.telling_case[span[0]]]
        written = Counter(" ".join(map(corpus.form, range(*span))) for span in running)
        if not self.prose or lenient:
            is_name = not common and (bool(running) or all(word.istitle() for word in words))
        else:
            # Title Case also hides works and brands: "Gossip Girl", "the Dark Tower series".
            is_name = bool(common < min(_COMMON_USES, _COMMON_SHARE * len(spans))) or (
                len(running) > 1 and sum(map(self._capitalised, running)) >= _TITLED * len(running)
            )
            if is_name and len({corpus.document_at[start] for start, _ in running}) < _WIDESPREAD:
                return None
        if not is_name:
            return " ".join(_with_eponyms(words, written) if self.prose else words)
        if self.placed[[start for start, _ in running or usual]].mean() < _PLACE:
            return None
        abbreviated = any(corpus.form(end) == "(" for _, end in running)
        if abbreviated and common and all(map(str.islower, words)):
            return " ".join(words)  # the capitals only introduce an acronym
        return written.most_common(1)[0][0] if self.prose and written else " ".join(words)

    def _capitalised(self, span: Span) -> bool:
        """Whether an ordinary word has a capital here."""
        return any(self.name_like[at] and self.spelling(at).islower() for at in range(*span))

    def spelling(self, token: int) -> str:
        word = int(self.corpus.word_at[token])
        spelling = super().spelling(token)
        if self.prose or (
            spelling.istitle() and is_proper(spelling) and self.corpus.spellings[word]
        ):
            return spelling
        # Among headings, a stray capital is more likely Title Case that went unnoticed.
        return dictionary_spelling(spelling)

    def preference(self, span: Span) -> int:
        """Topics are usually named in the plural. Text without capitals often lacks hyphens too."""
        plural = self.kinds[span[1] - 1] == Kind.PLURAL.value
        return (3 if plural else 1) * (20 if self.corpus.cased[span[0]] else 1)

    def likely_spelling(self, form: str) -> str:
        return dictionary_spelling(form)

    def _stands_alone(self, word: int, spelling: str, *, lenient: bool) -> bool:
        entry, corpus = self.entries[word], self.corpus
        frequencies = general_frequencies("en")
        shortest = 3 if entry.known or not spelling.islower() else 5
        if len(entry.lemma) < shortest or entry.also_adjective:
            return False
        expected = len(corpus.word_at) * frequencies.get(corpus.words[word], 0)
        if corpus.counts[word] < _KEYNESS * expected:
            return False
        familiar = frequencies.get(entry.lemma, 0) >= _FAMILIAR
        return lenient or familiar or (spelling.islower() and entry.known)


def _with_eponyms(words: list[str], written: Counter[str]) -> list[str]:
    """Write "Legendre polynomials" as texts do, however often they call a function `legendre`."""
    usual = written.most_common(1)[0][0].split() if written else words
    return [
        form
        if form.istitle() and word.islower() and word.isalpha() and not is_ordinary(word)
        else word
        for word, form in zip(words, usual, strict=True)
    ]
