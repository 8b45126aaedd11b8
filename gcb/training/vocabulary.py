"""Every phrase that a concept may hold, and what it means in one graph. No label is read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array, hstack

from gcb import progress
from gcb.arrays import Floats, Indices, Mask, largest_first
from gcb.concepts.concept import MAX_PHRASE_WORDS, NO_PHRASES, Concept, fits
from gcb.concepts.finding import Uses
from gcb.errors import ConceptError
from gcb.text.encoder import TextEncoder
from gcb.text.mining import mine_phrases
from gcb.text.names import everyday_words, name_quality, opposites, plain_spelling
from gcb.text.runs import recurring_runs
from gcb.text.words import Words
from gcb.training.sample import Sample, small_words

_MOST_MINED, _MOST_RUNS = 4000, 20_000
_SMALL_NAME = 0.4  # its quality


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Phrases with distinct keys. The mined noun phrases come first."""

    sample: Sample
    phrases: list[str]
    mined: int
    vectors: Floats  # (phrases, width), as the encoder gives them
    centre: Floats  # (width,) their mean
    uses: Uses  # in the sample, each with weight 1

    @classmethod
    def of(cls, sample: Sample, documents: Sequence[str], encoder: TextEncoder) -> Self:
        """Noun phrases of the `documents`, and the words and runs that recur in the sample."""
        words = sample.words
        with progress.stage("Mining phrases"):
            mined = words.rules.distinct(mine_phrases(documents, _MOST_MINED))
            runs = recurring_runs(sample.passages, words, _MOST_RUNS)
            phrases = words.rules.distinct([*mined, *runs])
        if not phrases:
            raise ConceptError(NO_PHRASES)
        vectors = encoder.embed_phrases(phrases)
        if sample.is_talk:
            small, their_vectors = small_words(sample, vectors.mean(axis=0), encoder)
            phrases, vectors = phrases + small, np.vstack([vectors, their_vectors])
        if sample.has_long_tail and (everyday := everyday_words(words.rules)):
            # The next name will be one that no text has used yet. The whole list is embedded, so
            # that the cache serves every such graph.
            position = {word: at for at, word in enumerate(everyday)}
            phrases = words.rules.distinct([*phrases, *everyday])
            extra = [position[word] for word in phrases[len(vectors) :]]
            vectors = np.vstack([vectors, encoder.embed_phrases(everyday)[extra]])
        uses = sample.uses(Words.of(phrases, words.rules))
        return cls(sample, phrases, len(mined), vectors, vectors.mean(axis=0), uses)

    def __len__(self) -> int:
        return len(self.phrases)

    @cached_property
    def words(self) -> Words:
        """One text for each phrase."""
        return Words.of(self.phrases, self.sample.words.rules)

    @cached_property
    def position_of(self) -> dict[int, int]:
        """By key."""
        return {key: at for at, key in enumerate(self.words.phrase_keys()[0].tolist())}

    @cached_property
    def users(self) -> csr_array:
        """(texts, phrases): 1 where the text uses the phrase."""
        return self.uses.matrix(len(self))

    @cached_property
    def counts(self) -> Floats:
        """(phrases,) the texts that use each."""
        return np.bincount(self.uses.phrases, minlength=len(self)).astype(np.float32)

    @cached_property
    def meanings(self) -> Floats:
        """(phrases, width); see `Sample.meanings`."""
        return self.sample.meanings(self.vectors, self.centre, self.users)

    @cached_property
    def content(self) -> csr_array:
        """(phrases, words): 1 where the phrase has that word in any form, function words aside."""
        words = self.words
        tokens = np.flatnonzero(words.form_is_content[words.form_at])
        distinct, numbers = np.unique(words.roots(), return_inverse=True)
        numbers = numbers[words.form_at[tokens]]
        entries = np.ones(len(tokens), np.float32), (words.text_at(tokens), numbers)
        return csr_array(entries, shape=(len(self), len(distinct))).sign()

    @cached_property
    def has_long_tail(self) -> bool:
        """Whether the texts are short names."""
        return self.sample.has_long_tail

    @cached_property
    def is_small(self) -> Mask:
        """(phrases,) which are only function words, as "how much" is."""
        is_small: Mask = np.diff(self.content.indptr) == 0
        return is_small

    @cached_property
    def denies(self) -> Mask:
        """(phrases,) which hold a denial, as "not received" and "unsupervised" do."""
        words, rules = self.words, self.words.rules
        denials = (*rules.denials, *rules.trailing_denials, *opposites(words))
        is_denial = words.forms_among(denials)[words.form_at]
        denies: Mask = np.logical_or.reduceat(is_denial, words.first[:-1])
        return denies

    def weights(self, families: csr_array | None = None) -> csr_array:
        """(texts, phrases): u among all phrases, or among the members of (concepts, phrases)."""
        uses = self.uses
        if families is not None:
            uses = uses.keep(np.bincount(families.indices, minlength=len(self))[uses.phrases] > 0)
        return self.sample.weights(uses, self.meanings)

    def concepts(self, names: Sequence[str], strengths: csr_array) -> list[Concept]:
        """From (names, phrases) strengths. Of equally strong phrases, the commonest comes first."""
        concepts = []
        for name, start, end in zip(names, strengths.indptr, strengths.indptr[1:], strict=False):
            order = start + largest_first(self.counts[strengths.indices[start:end]])
            members = zip(
                strengths.indices[order].tolist(), strengths.data[order].tolist(), strict=True
            )
            family = [(self.phrases[at], round(strength, 2)) for at, strength in members]
            quotable = (member for member in family if fits(member[0], MAX_PHRASE_WORDS))
            concepts.append(Concept.bare(name).with_family(quotable))
        return concepts

    def name(self, position: int) -> str:
        """The phrase as a concept's name: without the capital that only a heading gave it."""
        phrase = self.phrases[position]
        is_as_written = position < self.mined or self.has_long_tail  # "Turkey" is no bird there
        return phrase if is_as_written else plain_spelling(phrase, self.words.rules)

    def name_quality(self, positions: Indices) -> Floats:
        """From 0 to 1: how well each phrase reads as a concept's name."""
        mined = positions < self.mined
        quality = name_quality(self.words.take(positions), mined)
        if not self.sample.is_talk:
            return quality
        # In a message, any one word may be the point, and so may "how much".
        is_word = np.diff(self.words.first)[positions] == 2
        return np.where(is_word | self.is_small[positions], quality.clip(min=_SMALL_NAME), quality)

    def with_typed(
        self, names: Sequence[str], encoder: TextEncoder
    ) -> tuple["Vocabulary", Indices]:
        """With these phrases too, and the position of each."""
        rules = self.words.rules
        keys = rules.keys(names)
        new = {
            key: name for key, name in zip(keys, names, strict=True) if key not in self.position_of
        }
        numbers = {key: len(self) + at for at, key in enumerate(new)}
        positions = np.array(
            [numbers.get(key, self.position_of.get(key)) for key in keys], np.int64
        )
        if not new:
            return self, positions
        added = list(new.values())
        vectors = encoder.embed_typed(added).astype(np.float32)
        users = self.sample.uses(Words.of(added, rules)).matrix(len(added))
        all_users = csr_array(hstack([self.users, users], format="csr"))
        spans = np.zeros((all_users.nnz, 2), np.int32)
        grown = Vocabulary(
            self.sample,
            self.phrases + added,
            self.mined,
            np.vstack([self.vectors, vectors]),
            self.centre,
            Uses(all_users.indptr.astype(np.int64), all_users.indices, spans, all_users.data),
        )
        meanings = self.sample.meanings(vectors, self.centre, users)
        vars(grown)["meanings"] = np.vstack([self.meanings, meanings])
        return grown, positions
