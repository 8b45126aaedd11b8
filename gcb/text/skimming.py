"""Shortening a long text to its opening and its most telling words, before the encoder reads it.

Saved models rely on these exact rules: other ones need a new name in `encoder.Reading`.
"""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache

import regex
from tokenizers import Tokenizer
from tokenizers.models import WordPiece

Word = tuple[int, ...]  # its tokens

READ_WHOLE = 64  # tokens; a longer text keeps this many, or its share if that is more
_SHARE = 0.25
_OPENING = 12  # words that stay as they are: a title, or the start of a definition
_LONGEST_WORD = 5  # tokens; the pieces of a longer one count as several words
# Shares of the vocabulary: the commonest tokens say nothing, and rarity stops counting at last.
_COMMON, _RARE = 0.002, 0.1
_LATENESS = 1.5  # a word that first comes at the very end is worth 1 / (1 + this)
# Where a script has no spaces, each token is a word.
_SPACED_LETTER = regex.compile(
    r"(?![\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}])[\p{L}\p{M}]"
)


class Skimmer:
    """For a tokenizer that numbers its tokens from the commonest, as the built-in encoders' do.

    That order is all it knows of a language, so a text's words depend on that text alone.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._piece = tokenizer.id_to_token
        self._is_word_piece = isinstance(tokenizer.model, WordPiece)
        # WordPiece lists markers and single characters first.
        self._commonest = (self._is_word_piece and tokenizer.token_to_id("the")) or 0
        self._size: int = tokenizer.get_vocab_size(with_added_tokens=False)
        self._continues = cache(self._continues_a_word)

    def __call__(self, tokens: list[int]) -> list[int]:
        """The tokens to read, in their order. No word is repeated after the opening."""
        if len(tokens) <= READ_WHOLE:
            return tokens
        words = self._words(tokens)
        counts = Counter(words)
        first = {word: at for at, word in reversed(list(enumerate(words)))}

        def worth(at: int) -> float:
            word, lateness = words[at], 1 + _LATENESS * at / len(words)
            return counts[word] * self._rarity(word) / math.sqrt(len(word)) / lateness

        later = sorted(at for at in first.values() if at >= _OPENING)
        kept, room = [], max(READ_WHOLE, int(_SHARE * len(tokens)))
        for at in (*range(_OPENING), *sorted(later, key=worth, reverse=True)):
            if len(words[at]) <= room:
                kept.append(at)
                room -= len(words[at])
        return [token for at in sorted(kept) for token in words[at]]

    def _words(self, tokens: Sequence[int]) -> list[Word]:
        words: list[Word] = []
        for token in tokens:
            if words and self._continues(token) and len(words[-1]) < _LONGEST_WORD:
                words[-1] += (token,)
            else:
                words.append((token,))
        return words

    def _continues_a_word(self, token: int) -> bool:
        piece = self._piece(token) or ""
        return piece.startswith("##") if self._is_word_piece else bool(_SPACED_LETTER.match(piece))

    def _rarity(self, word: Word) -> float:
        rank = (max(word) - self._commonest) / self._size
        return math.log(min(max(rank, _COMMON), _RARE) / _COMMON)
