"""Documents as flat arrays of tokens, so that evidence about a word is gathered in one pass."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np
import regex
from numpy.typing import NDArray

from gcb.text.mining.tokens import BOUNDARY

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Numbers = NDArray[np.float64]

_WRITTEN = regex.compile(
    r"(?:\d(?!st|nd|rd|th))?\p{L}[\p{L}\p{M}]*\d{0,2}(?:-[\p{L}\p{M}]+)*(?:\+\+|#)?"
)
_STYLED = regex.compile(r"\p{Lu}(?:\p{Ll}*(?:-|$)|\p{Lu}{4})")  # "Graph" or "GRAPH"; not "SQL"
_LONGEST_WORD = 40
_SENTENCE_ENDS = frozenset('.!?:"“«¿¡•*|')
_HEADLINE = 0.7  # share of a sentence's longer words that are capitalised


class Corpus:
    """`forms` are spellings as written and `words` their lower-case types."""

    def __init__(self, documents: Sequence[Sequence[str]]) -> None:
        # A boundary on each side of every document gives every word two neighbours.
        tokens = [BOUNDARY, *chain.from_iterable((*tokens, BOUNDARY) for tokens in documents)]
        self.forms, self.form_at = _numbered(tokens)
        self.words, self.word_of_form = _numbered([form.lower() for form in self.forms])
        self.word_at = self.word_of_form[self.form_at]
        self.size = len(documents)
        lengths = [len(tokens) + 1 for tokens in documents]
        self.document_at = np.r_[0, np.repeat(np.arange(self.size), lengths)]
        self.counts = np.bincount(self.word_at)
        self._pair_at = self.word_at * len(self.words) + np.roll(self.word_at, -1)

    def form(self, token: int) -> str:
        """The token at that position, as written."""
        return self.forms[int(self.form_at[token])]

    def words_in(self, span: tuple[int, int]) -> tuple[int, ...]:
        """The numbers of a span's words."""
        return tuple(self.word_at[span[0] : span[1]].tolist())

    def spread(self, per_word: Iterable[object]) -> Mask:
        """A fact about each word, repeated at each of its tokens."""
        return np.fromiter(per_word, bool, len(self.words))[self.word_at]

    def among(self, words: Collection[str]) -> Mask:
        """Per token: whether it is one of `words`."""
        return self.spread(map(words.__contains__, self.words))

    def tally(self, tokens: Mask) -> Indices:
        """How many of `tokens` each word has."""
        return np.bincount(self.word_at[tokens], minlength=len(self.words))

    def distinct_contexts(self, starts: Sequence[int], ends: Sequence[int]) -> int:
        """How many different surroundings, two tokens to each side, these spans have."""
        left, right = self._pair_at.take(np.subtract(starts, 2)), self._pair_at.take(ends)
        return len(set(zip(left.tolist(), right.tolist(), strict=True)))

    def hyphenated_elsewhere(self) -> Mask:
        """The first of two words that the corpus also writes as one: "few shot"."""
        numbers = {word: number for number, word in enumerate(self.words)}
        halves = (word.partition("-")[::2] for word in self.words if "-" in word)
        pairs = [
            numbers[first] * len(self.words) + numbers[second]
            for first, second in halves
            if first in numbers and second in numbers
        ]
        return np.isin(self._pair_at, pairs)

    def bound_to_next(self, tokens: Mask, share: float, least: int) -> Mask:
        """Those of `tokens` whose word precedes `share` of the next word's uses, `least` times."""
        at = np.flatnonzero(tokens)
        following = self.word_at[at + 1]
        pairs = self._pair_at[at]
        _, pair_at, together = np.unique(pairs, return_inverse=True, return_counts=True)
        bound = np.zeros_like(tokens)
        bound[at] = together[pair_at] >= np.maximum(least, share * self.counts[following])
        return bound

    @cached_property
    def written(self) -> list[bool]:
        """Per word: made of letters, as opposed to a number, a mark, a code or an address."""
        return [
            len(word) <= _LONGEST_WORD and bool(_WRITTEN.fullmatch(word)) for word in self.words
        ]

    @cached_property
    def capital(self) -> Mask:
        """Per token: whether it starts with a capital."""
        return np.array([form[0].isupper() for form in self.forms])[self.form_at]

    @cached_property
    def cased(self) -> Mask:
        """Tokens of documents that use capitals at all."""
        return (np.bincount(self.document_at, self.capital) > 0)[self.document_at]

    @cached_property
    def sentence_end(self) -> Mask:
        """Per token: whether it ends a sentence."""
        return self.spread(word in _SENTENCE_ENDS or word.isspace() for word in self.words)

    @cached_property
    def telling_case(self) -> Mask:
        """Tokens whose case is their own: not first in a sentence, nor in a Title Case one."""
        sentence = np.cumsum(self.sentence_end)
        inner = ~after(self.sentence_end)
        long = inner & self.spread(len(word) > 3 and word[0].isalpha() for word in self.words)
        capitals = np.bincount(sentence, long & self.capital)
        return self.cased & inner & (capitals < _HEADLINE * np.bincount(sentence, long))[sentence]

    @cached_property
    def spellings(self) -> list[str | None]:
        """Per word: how running text writes it, or None where the corpus does not show that."""
        telling = np.bincount(self.form_at[self.telling_case], minlength=len(self.forms))
        anywhere = np.bincount(self.form_at[self.cased], minlength=len(self.forms))
        styled = np.array([bool(_STYLED.match(form)) for form in self.forms])
        # Capitals are often mere emphasis, so other spellings win with one use in six.
        votes = np.where(styled, telling, 5 * anywhere)
        plain = np.array([form.islower() for form in self.forms])
        uses = np.bincount(self.word_of_form, anywhere)[self.word_of_form]
        votes[~styled & ~plain & (3 * anywhere < uses)] = 0  # one author's "DeNoising"
        spellings: list[str | None] = [None] * len(self.words)
        for form in np.argsort(votes, kind="stable")[np.count_nonzero(votes == 0) :].tolist():
            spellings[self.word_of_form[form]] = self.forms[form]
        return spellings


def after(tokens: Mask) -> Mask:
    """The tokens that directly follow one of `tokens`."""
    return np.roll(tokens, 1)


def before(tokens: Mask) -> Mask:
    """Per token: whether the next one is among `tokens`."""
    return np.roll(tokens, -1)


def _numbered(items: Sequence[str]) -> tuple[list[str], Indices]:
    numbers = {item: number for number, item in enumerate(dict.fromkeys(items))}
    return list(numbers), np.fromiter(map(numbers.__getitem__, items), np.intp, len(items))
