"""English noun phrases: modifiers and nouns that end in a noun."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from gcb.concepts.mining.corpus import Corpus, Mask, after, before
from gcb.concepts.mining.grammar import Grammar, Standing
from gcb.concepts.mining.lexicon import Entry, Kind, look_up, usual_spelling
from gcb.concepts.mining.wordlists import general_frequencies, word_classes

# Over one letter a token: Adjective, Participle, Noun, plural S. A plural ends its phrase.
_CHUNK = re.compile(rb"P?[AN]*[NS]")
_LONGEST = 4
_PRIOR_WEIGHT = 2  # the dictionary's opinion counts as this many occurrences
_FAMILIAR = 5e-7  # share of everyday text from which a lone name or acronym is widely known
_EVERYDAY = 1.5e-4  # and from which a lone noun says too little
_KEYNESS = 2  # a lone noun must be this many times more common here than in everyday text


class English(Grammar):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(corpus)
        self.classes = classes = word_classes("en")
        self.entries = [
            look_up(word) if written else Entry(Kind.OTHER, word)
            for word, written in zip(corpus.words, corpus.written, strict=True)
        ]
        self.kinds = np.array([entry.kind for entry in self.entries])[corpus.word_at]
        possessive = corpus.spread(word.endswith("'s") for word in corpus.words)
        self.determined = after(corpus.among(classes["determiners"]) | possessive)
        self.governed = after(corpus.among(classes["prepositions"]))
        self.qualified = after(corpus.among(classes["vague"] | classes["pointers"]))
        self.placed = after(corpus.among(classes["places"]))
        self.verbs, self.verbal = self._verbs()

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
        kinds = np.where(self.verbs, Kind.OTHER, self.kinds)
        letters = np.frombuffer(Kind.letters(), np.uint8)[kinds]
        # "Solving problems" and "uses data" look like noun phrases until an article settles it.
        sure = self.determined | self.qualified
        opened = sure | self.governed | after(self.corpus.sentence_end)
        doubtful = ((kinds == Kind.GERUND) & ~sure & ~before(kinds == Kind.OTHER)) | (
            ((kinds == Kind.PARTICIPLE) | self.verbal) & ~opened
        )
        # "Real time" in "real time and distributed systems" modifies what comes after.
        unfinished = (kinds == Kind.ADJECTIVE).tolist()
        unsure = doubtful.tolist()
        for chunk in _CHUNK.finditer(letters.tobytes()):
            start, end = chunk.span()
            if end - start <= _LONGEST:
                doubt = unsure[start] or unfinished[end]
                yield start, end, Standing.DOUBTFUL if doubt else Standing.WHOLE
            for inner in range(max(start + 1, end - _LONGEST), end):
                yield inner, end, Standing.PART

    def key(self, phrase: Sequence[int]) -> str | None:
        *modifiers, head = (self.entries[word].lemma for word in phrase)
        light, boilerplate = self.classes["light"], self.classes["boilerplate"]
        if head in self.classes["boilerplate"]:
            return None
        if all(word in light or word in boilerplate for word in (*modifiers, head)):
            return None
        if head in modifiers:
            return None
        return "".join((*modifiers, head)).replace("-", "")

    def name(self, starts: Sequence[int], ends: Sequence[int]) -> str | None:
        corpus = self.corpus
        spans = [slice(start, end) for start, end in zip(starts, ends, strict=True)]
        spans = [span for span in spans if corpus.cased[span.start]] or spans
        variants = Counter(tuple(corpus.word_at[span].tolist()) for span in spans)
        phrase = max(variants, key=lambda words: variants[words] * self._preference(words))
        spans = [span for span in spans if tuple(corpus.word_at[span].tolist()) == phrase]
        written = [
            tuple(corpus.form_at[span].tolist())
            for span in spans
            if corpus.telling_case[span.start]
        ]
        words = [self._spelling(word, spans[0].start + at) for at, word in enumerate(phrase)]
        titled = [forms for forms in written if corpus.forms[forms[-1]].istitle()]
        is_name = len(titled) >= max(2, 0.9 * len(written))
        if is_name:
            words = [corpus.forms[form] for form in Counter(titled).most_common(1)[0][0]]
        # Places and things follow "in" or "the"; people do not.
        if (is_name or words[-1].istitle()) and self.placed[list(starts)].mean() < 0.25:
            return None
        if len(phrase) == 1 and not self._stands_alone(phrase[0], words[0]):
            return None
        return " ".join(words)

    def _preference(self, phrase: Sequence[int]) -> int:
        """A topic is usually named in the plural: "vampires", "neural networks"."""
        return 3 if self.entries[phrase[-1]].kind == Kind.PLURAL else 1

    def _spelling(self, word: int, token: int) -> str:
        corpus = self.corpus
        return corpus.spellings[word] or usual_spelling(corpus.forms[corpus.form_at[token]])

    def _stands_alone(self, word: int, spelling: str) -> bool:
        entry = self.entries[word]
        frequencies, text = general_frequencies("en"), self.corpus.words[word]
        frequency = frequencies.get(entry.lemma, 0)
        if len(entry.lemma) < 3 or frequency > _EVERYDAY or entry.also_adjective:
            return False
        if self.corpus.counts[word] < _KEYNESS * len(self.kinds) * frequencies.get(text, 0):
            return False
        return frequency >= _FAMILIAR or (spelling.islower() and entry.known)
