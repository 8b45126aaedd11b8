"""The texts that training reads, and what kind of texts they are."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from gcb.arrays import Floats, Halves, Indices, blocks, unit
from gcb.concepts.finding import Finder, Uses
from gcb.concepts.weighing import Weighing
from gcb.text.encoder import TextEncoder
from gcb.text.runs import recurring_runs
from gcb.text.words import Words

_USES_AT_ONCE, _LEAST_PULL, _PULL = 2048, 0.02, 2
_FEW_TEXTS = 300
_BARE_NAME = 10  # tokens
_UNSEEN = 0.15  # the share of a new text's words that the texts have never used
_MESSAGE, _TALK = 30, 0.8  # tokens, and function words for each other word
_MOST_RUNS, _FEWEST_SAYING, _APT = 20_000, 3, 0.05
_EVENLY = Weighing(ridge=1.0, lasso=0.0)  # a message has no words to spare


@dataclass(frozen=True, eq=False)
class Sample:
    """The texts that give phrases their meaning: those of the examples."""

    passages: list[str]
    words: Words
    features: Halves  # (texts, width)
    centre: Floats  # (width,) the mean vector of the training texts
    weighing: Weighing

    def summed(self, users: csr_array) -> Floats:
        """(phrases, width) sums of the texts' centred unit vectors, by (texts, phrases) weights."""
        rows = np.flatnonzero(np.diff(users.indptr))
        sums = np.zeros((users.shape[1], len(self.centre)), np.float32)
        for block in blocks(len(rows)):
            sums += users[rows[block]].T @ self._centred(rows[block])
        return sums

    def _centred(self, rows: Indices) -> Floats:
        return unit(self.features[rows] - self.centre)

    @cached_property
    def has_long_tail(self) -> bool:
        """Whether texts are short names, whose words seldom recur (the Good-Turing estimate)."""
        words = self.words
        if len(words) < _FEW_TEXTS or np.median(np.diff(words.first)) > _BARE_NAME:
            return False
        tokens = np.flatnonzero(words.form_is_content[words.form_at])
        _, counts = np.unique(words.keys_at(tokens), return_counts=True)
        return bool(np.count_nonzero(counts == 1) > _UNSEEN * len(tokens)) and not self.is_talk

    @cached_property
    def is_talk(self) -> bool:
        """Whether texts are short messages, in which "thanks" or "how much" can be the point."""
        words = self.words
        if len(words) < _FEW_TEXTS or np.median(np.diff(words.first)) > _MESSAGE:
            return False
        small = words.forms_among(words.rules.function_words)[words.form_at].sum()
        return bool(small > _TALK * words.form_is_content[words.form_at].sum())

    def suited(self) -> Self:
        """With the weighing for this kind of text, unless a recipe has asked for its own."""
        return (
            replace(self, weighing=_EVENLY)
            if self.is_talk and self.weighing == Weighing()
            else self
        )

    def uses(self, phrases: Words) -> Uses:
        """Of these phrases in the texts, each with weight 1."""
        return Finder.of(phrases).find(self.words)

    def weights(self, uses: Uses, meanings: Floats) -> csr_array:
        """(texts, phrases): u."""
        return self.weighing(uses, self.features, self.centre, meanings).matrix(len(meanings))

    def meanings(self, vectors: Floats, phrase_centre: Floats, users: csr_array) -> Floats:
        """A phrase's centred vector plus the mean of its texts, the nearest counting most.

        users: (texts, phrases). The result is rounded as the model file rounds it.
        """
        plain, weighted = unit(vectors - phrase_centre), users.copy()
        texts = users.tocoo().row
        for block in blocks(users.nnz, _USES_AT_ONCE):
            rows, places = np.unique(texts[block], return_inverse=True)
            pairs = self._centred(rows)[places], plain[users.indices[block]]
            weighted.data[block] = np.einsum("ij,ij->i", *pairs).clip(min=_LEAST_PULL) ** _PULL
        drawn = unit(plain + unit(self.summed(weighted)))
        return drawn.astype(np.float16).astype(np.float32)


def small_words(sample: Sample, centre: Floats, encoder: TextEncoder) -> tuple[list[str], Floats]:
    """Runs of function words that say what their texts are about, and their vectors."""
    rules = sample.words.rules
    every = Words.of(sample.passages, replace(rules, function_words=(), denials=()))
    runs = rules.distinct(recurring_runs(sample.passages, every, _MOST_RUNS))
    words = Words.of(runs, rules)
    is_small = ~np.logical_or.reduceat(words.form_is_content[words.form_at], words.first[:-1])
    users = sample.uses(words).matrix(len(runs))
    places = np.flatnonzero(is_small & (users.sum(axis=0) >= _FEWEST_SAYING))
    if not len(places):
        return [], np.empty((0, len(centre)), np.float32)
    vectors = encoder.embed_phrases([runs[at] for at in places])
    about = sample.summed(users[:, places]) / users.sum(axis=0)[places, None]
    is_apt = np.einsum("ij,ij->i", about, unit(vectors - centre)) >= _APT
    return [runs[at] for at in places[is_apt]], vectors[is_apt]
