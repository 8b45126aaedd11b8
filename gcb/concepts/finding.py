"""Finding phrases in texts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from gcb.arrays import Floats, Indices, Mask, ragged_take
from gcb.text.words import Keys, Words, extended

_TOKENS_AT_ONCE = 4_000_000


@dataclass(frozen=True, eq=False)
class Uses:
    """Which text uses which phrase, and where it first does. Sorted by text."""

    first: Indices  # (texts + 1,) each text's first use
    phrases: NDArray[np.int32]  # (uses,)
    spans: NDArray[np.int32]  # (uses, 2) offsets in the text
    weights: Floats  # (uses,)

    @classmethod
    def of(cls, count: int, texts: Indices, phrases: Indices, spans: NDArray[np.int32]) -> Self:
        """From uses in any order, among `count` texts. Of a repeated pair, the first is kept."""
        _, kept = np.unique(texts << 32 | phrases, return_index=True)
        first = np.searchsorted(texts[kept], np.arange(count + 1))
        return cls(first, phrases[kept].astype(np.int32), spans[kept], np.ones(len(kept), "f"))

    def __len__(self) -> int:
        return len(self.first) - 1

    @property
    def texts(self) -> Indices:
        """(uses,) the text of each."""
        return np.repeat(np.arange(len(self)), np.diff(self.first))

    def matrix(self, phrases: int) -> csr_array:
        """(texts, phrases) weights."""
        return csr_array((self.weights, self.phrases, self.first), shape=(len(self), phrases))

    def take(self, texts: Indices) -> Self:
        """Those of some texts, which are numbered anew in that order."""
        first, at = ragged_take(self.first, texts)
        return type(self)(first, self.phrases[at], self.spans[at], self.weights[at])

    def replaced(self, texts: Indices, others: "Uses") -> Self:
        """With the uses of `texts` taken from `others`, which has one text for each."""
        counts = np.diff(self.first)
        counts[texts] = np.diff(others.first)
        kept, given = np.ones(len(self.phrases), bool), np.zeros(counts.sum(), bool)
        kept[ragged_take(self.first, texts)[1]] = False
        first = np.append(0, np.cumsum(counts))
        at = ragged_take(first, texts)[1]
        given[at] = True

        def merged(mine: NDArray[Any], theirs: NDArray[Any]) -> NDArray[Any]:
            values = np.empty((len(given), *mine.shape[1:]), mine.dtype)
            values[~given], values[at] = mine[kept], theirs
            return values

        columns = ("phrases", "spans", "weights")
        return type(self)(first, *(merged(getattr(self, c), getattr(others, c)) for c in columns))

    def keep(self, kept: Mask) -> Self:
        """Only those where (uses,) `kept` is true, among the same texts."""
        first = np.append(0, np.cumsum(kept))[self.first]
        return type(self)(first, self.phrases[kept], self.spans[kept], self.weights[kept])


@dataclass(frozen=True, eq=False)
class Finder:
    """Finds phrases by their keys."""

    keys: Keys  # (phrases,) distinct
    prefixes: Keys  # the keys of the phrases' openings, themselves included; sorted

    @classmethod
    def of(cls, phrases: Words) -> Self:
        """`phrases` holds one phrase a text."""
        keys, prefixes = phrases.phrase_keys()
        return cls(keys, np.unique(np.append(prefixes, np.uint64(0))))

    def find(self, words: Words) -> Uses:
        """The uses that their text does not deny, each with weight 1."""
        phrases, firsts, lasts = self.occurrences(words)
        spans = np.column_stack([words.offset_at[firsts], words.end_of(lasts)])
        return Uses.of(len(words), words.text_at(firsts), phrases, spans)

    def occurrences(self, words: Words) -> tuple[Indices, Indices, Indices]:
        """The phrase, the first token and the last token of every use that is not denied."""
        opens = self._prefix_of(words.form_keys) >= 0
        found = [np.empty((3, 0), np.intp)]
        for start in range(0, len(words.form_at), _TOKENS_AT_ONCE):
            block = slice(start, start + _TOKENS_AT_ONCE)
            firsts = start + np.flatnonzero(opens[words.form_at[block]] & ~words.denied[block])
            keys, step = words.keys_at(firsts), 0
            while len(firsts):
                prefixes = self._prefix_of(keys)
                alive = prefixes >= 0
                firsts, keys, prefixes = firsts[alive], keys[alive], prefixes[alive]
                phrases = self._phrase_of_prefix[prefixes]
                found.append(np.stack([phrases, firsts, firsts + step])[:, phrases >= 0])
                step += 1
                keys = extended(keys, words.keys_at(firsts + step))
        uses = np.concatenate(found, axis=1)
        if words.rules.trailing_denials:
            uses = uses[:, ~_is_denied_at_its_end(words, uses[1], uses[2])]
        phrases, firsts, lasts = uses
        return phrases, firsts, lasts

    @cached_property
    def _phrase_of_prefix(self) -> Indices:
        phrases = np.full(len(self.prefixes), -1)
        phrases[np.searchsorted(self.prefixes, self.keys)] = np.arange(len(self.keys))
        return phrases

    def _prefix_of(self, keys: Keys) -> Indices:
        at = np.searchsorted(self.prefixes, keys).clip(max=len(self.prefixes) - 1)
        return np.where(self.prefixes[at] == keys, at, -1)


def _is_denied_at_its_end(words: Words, firsts: Indices, lasts: Indices) -> Mask:
    """By a denial that follows it. One inside the phrase, as in "not received", is part of it."""
    denials = np.flatnonzero(words.forms_among(words.rules.denials)[words.form_at])
    has_none = np.searchsorted(denials, firsts) == np.searchsorted(denials, lasts)
    is_denied: Mask = words.denied[lasts] & has_none
    return is_denied
