"""Texts as flat arrays of words, in which any phrase can be found and quoted exactly."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b
from typing import Self

import numpy as np
import regex
from numpy.typing import NDArray

from gcb.arrays import Indices, Mask, ragged_take

Keys = NDArray[np.uint64]

BREAK = "\x00"  # no phrase runs across it
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]"
# Spaces, hyphens and the like only separate, so "few-shot" is "few shot". Other marks are words.
_TOKEN = (
    rf"(?:https?://|www\.)[^\s\x00]+|{_LETTER}+(?:['’](?i:[tsdm]|ll|re|ve)\b|\+\+|#)?"
    rf"|[{_UNSPACED}]\p{{M}}*|\n\s*\n|(?<=\s)-+(?=\s)|[^\s_'’‐-]"
)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
# Most words in -ics name a field: "genetics" is not "genetic".
_ENGLISH_PLURAL = regex.compile(
    r"(?<=..[^sui'])(?<!ic)s$|(?<=(?:top|com|metr|clin|fabr|crit|publ|heurist)ic)s$"
)
_ENGLISH_ENDING = regex.compile(r"(?<=..)ie$|(?<=ss|x|ch|sh|z|..o)e$")
_NO_PLURALS = frozenset({"news", "means", "odds", "goods", "arms", "aids", "lens", "mars"})
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_PER_FORM = ("lowered", "form_keys", "form_is_content", "form_is_unspaced", "_form_lengths")
_BLOCK = 2_000_000  # characters


@dataclass(frozen=True)
class WordRules:
    """How texts are cut, which spellings are one word, and what denies a phrase.

    A model carries its own copy, so that later changes to the word lists leave it as it was.
    """

    language: str  # ISO 639; it chooses the stemmer
    function_words: tuple[str, ...]  # they end a denial, and are no phrase by themselves
    denials: tuple[str, ...]
    trailing_denials: tuple[str, ...]
    between: tuple[str, ...]  # a denial passes over these
    affirming: tuple[str, ...]  # a denial before one of these denies nothing
    denied_words: int = 3
    joints: tuple[str, ...] = ()  # within one noun, so a denial covers them: "pommes de terre"

    def keys(self, phrases: Sequence[str]) -> list[int]:
        """For each phrase, a number that all its spellings share; 0 if it has no words."""
        keys: list[int] = Words.of(phrases, self).phrase_keys()[0].tolist()
        return keys

    def distinct(self, phrases: Sequence[str]) -> list[str]:
        """The first spelling of each."""
        first: dict[int, str] = {}
        for key, phrase in zip(self.keys(phrases), phrases, strict=True):
            first.setdefault(key, phrase)
        return list(first.values())

    @cached_property
    def _splitter(self) -> "regex.Pattern[str]":
        whole = [word for word in (*self.denials, *self.trailing_denials) if is_unspaced(word)]
        choices = [*map(regex.escape, sorted(whole, key=len, reverse=True)), _TOKEN]
        return regex.compile(f"({'|'.join(choices)})", regex.V1)


def passage(title: str, text: str) -> str:
    """Where a node's phrases are looked for. Offsets of quotes count from its start."""
    return f"{title}{BREAK}{'' if text == title else text}"


def is_unspaced(text: str) -> bool:
    """Whether it starts in a script without spaces, where each character is a token."""
    return bool(_IS_UNSPACED.match(text))


def extended(keys: Keys, next_words: Keys) -> Keys:
    """The keys of phrases that are one word longer."""
    return keys * _MIXER + next_words


@dataclass(frozen=True, eq=False)
class Words:
    """The tokens of some texts, end to end. Every text closes with a BREAK."""

    rules: WordRules
    forms: list[str]  # the distinct tokens, as written
    form_at: NDArray[np.int32]  # (tokens,)
    offset_at: NDArray[np.int32]  # (tokens,) characters from the start of the token's text
    first: Indices  # (texts + 1,) each text's first token

    @classmethod
    def of(cls, texts: Sequence[str], rules: WordRules) -> Self:
        """Cut texts into tokens."""
        numbers: dict[str, int] = {}
        forms, offsets, counts = (
            [np.empty(0, np.int32)],
            [np.empty(0, np.int32)],
            [np.zeros(1, int)],
        )
        ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
        cuts = np.flatnonzero(np.diff(ends // _BLOCK)) + 1
        for block in np.split(np.arange(len(texts)), cuts) if len(texts) else ():
            pieces = rules._splitter.split(BREAK.join(texts[block[0] : block[-1] + 1]) + BREAK)
            tokens = pieces[1::2]
            for token in dict.fromkeys(tokens):
                numbers.setdefault(token, len(numbers))
            starts = np.cumsum(np.fromiter(map(len, pieces), np.int64, len(pieces)))[:-1:2]
            bounds = np.append(0, ends[block] - (ends[block[0] - 1] if block[0] else 0))
            sizes = np.diff(np.searchsorted(starts, bounds))
            forms.append(np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens)))
            offsets.append((starts - np.repeat(bounds[:-1], sizes)).astype(np.int32))
            counts.append(sizes)
        first = np.cumsum(np.concatenate(counts))
        return cls(rules, list(numbers), np.concatenate(forms), np.concatenate(offsets), first)

    def __len__(self) -> int:
        return len(self.first) - 1

    def take(self, texts: Indices) -> Self:
        """The tokens of some of the texts."""
        first, at = ragged_take(self.first, texts)
        taken = type(self)(self.rules, self.forms, self.form_at[at], self.offset_at[at], first)
        # What is known of the forms holds for any part, and costs more than the part.
        vars(taken).update((name, getattr(self, name)) for name in _PER_FORM)
        vars(taken)["denied"] = self.denied[at]
        return taken

    @cached_property
    def lowered(self) -> list[str]:
        """Per form: in lower case, with one kind of apostrophe and of accent."""
        return [
            unicodedata.normalize("NFKC", form).lower().replace("’", "'") for form in self.forms
        ]

    @cached_property
    def form_keys(self) -> Keys:
        """Per form: a hash of its stem, which all its spellings share."""
        stems = _stemmer(self.rules.language)(self.lowered)
        digests = (blake2b(s.encode(errors="replace"), digest_size=8).digest() for s in stems)
        return np.frombuffer(b"".join(digests), "<u8")

    def roots(self) -> list[str]:
        """Per form: its Snowball stem, which joins more words than a quote may."""
        return _snowball(self.rules.language)(self.lowered)

    def keys_at(self, tokens: Indices) -> Keys:
        """The key of each of `tokens`."""
        return self.form_keys[self.form_at.take(tokens, mode="clip")]

    def phrase_keys(self) -> tuple[Keys, Keys]:
        """With each text read as one phrase: their keys, and those of all their openings."""
        lengths = np.diff(self.first) - 1
        keys, openings = np.zeros(len(self), np.uint64), [np.empty(0, np.uint64)]
        for step in range(lengths.max(initial=0)):
            longer = lengths > step
            keys[longer] = extended(keys[longer], self.keys_at(self.first[:-1][longer] + step))
            openings.append(keys[longer])
        return keys, np.concatenate(openings)

    def text_at(self, tokens: Indices) -> Indices:
        """The text that each of `tokens` is in."""
        return np.searchsorted(self.first, tokens, side="right") - 1

    def end_of(self, tokens: Indices) -> NDArray[np.int32]:
        """The offset just after each of `tokens`."""
        return self.offset_at[tokens] + self._form_lengths[self.form_at[tokens]]

    def forms_among(self, words: Iterable[str]) -> Mask:
        """Per form: whether it is one of these lower-case words."""
        return np.fromiter(map(frozenset(words).__contains__, self.lowered), bool, len(self.forms))

    @cached_property
    def form_is_content(self) -> Mask:
        """Per form: a word that carries meaning, as opposed to a mark or a function word."""
        rules = self.rules
        closed = self.forms_among((*rules.function_words, *rules.denials, *rules.trailing_denials))
        functions = frozenset(rules.function_words)  # "it's" is no more a word of meaning than "it"
        worded = [
            form[0].isalnum() and "/" not in form and form.partition("'")[0] not in functions
            for form in self.lowered
        ]
        is_content: Mask = np.array(worded, bool) & ~closed
        return is_content

    @cached_property
    def form_is_unspaced(self) -> Mask:
        """Per form: whether its script has no spaces."""
        return np.fromiter(map(is_unspaced, self.forms), bool, len(self.forms))

    @cached_property
    def denied(self) -> Mask:
        """Per token: whether the text denies it, as "not a game" does "game"."""
        rules, form_at = self.rules, self.form_at
        between, affirming = self.forms_among(rules.between), self.forms_among(rules.affirming)
        covers = self.form_is_content | self.forms_among(rules.joints)
        denied = np.zeros(len(form_at), bool)
        for denials, step in ((rules.denials, 1), (rules.trailing_denials, -1)):
            at = np.flatnonzero(self.forms_among(denials)[form_at]) + step
            at = at[~affirming[form_at[at]]]
            while (passed := between[form_at[at]]).any():  # a BREAK stops it, at either end
                at[passed] += step
            # A character of an unspaced script counts as half a word.
            room = np.full(len(at), 2 * rules.denied_words)
            while len(at):
                going = covers[form_at[at]] & (room > 0)
                denied[at[going]] = True
                room = room[going] - 2 + self.form_is_unspaced[form_at[at[going]]]
                at = at[going] + step
        return denied

    @cached_property
    def _form_lengths(self) -> NDArray[np.int32]:
        return np.fromiter(map(len, self.forms), np.int32, len(self.forms))


@cache
def _stemmer(language: str) -> Callable[[list[str]], list[str]]:
    """English loses only its number: Snowball would quote "animation" for "animals"."""
    if language == "en":
        return lambda words: list(map(_singular, words))
    return _snowball(language)


@cache
def _snowball(language: str) -> Callable[[list[str]], list[str]]:
    import Stemmer

    try:
        Stemmer.Stemmer(language)
    except KeyError:  # Snowball does not know this language
        return list
    return lambda words: Stemmer.Stemmer(language).stemWords(words)  # one must not be shared


def _singular(word: str) -> str:
    if word[-1:] not in "se" or word in _NO_PLURALS:
        return word
    stem = _ENGLISH_PLURAL.sub("", word.removesuffix("'s"))
    return str(_ENGLISH_ENDING.sub(lambda ending: "y" if ending[0] == "ie" else "", stem))
