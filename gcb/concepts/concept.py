"""A concept: a name, and the family of phrases that count as saying it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Self

from gcb.errors import ConceptError

MAX_NAME_WORDS = 10
MAX_PHRASE_WORDS = 8  # so that a quote is never longer
NO_PHRASES = "The texts hold no phrases to use as concepts; check the text column."
_LONGEST = 200  # characters
_WORD = re.compile(r"[^\s_‐-]+")  # "few-shot" is two, as it also finds "few shot"
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Concept:
    """In the paper's recipe, the name is the only phrase."""

    name: str
    phrases: tuple[str, ...]  # the strongest first
    strengths: tuple[float, ...]  # of each phrase, above 0 and at most 1
    gate: float = 1.0  # multiplies its activation; from 0 to 1
    edited: bool = False  # made or changed by a person, so that resizing leaves it alone
    column: str = ""  # if it reads a column rather than the text; its phrases are then values
    listed: bool = False  # whether that column's cells list several values

    def __post_init__(self) -> None:
        in_range = all(0 < strength <= 1 for strength in self.strengths) and 0 <= self.gate <= 1
        if len(self.phrases) != len(self.strengths) or not in_range:
            raise ValueError(f"the strengths or the gate of {self.name!r} are out of range")

    @classmethod
    def bare(cls, name: str) -> Self:
        """With its name as its only phrase."""
        return cls(name, (name,), (1.0,))

    @property
    def family(self) -> list[tuple[str, float]]:
        """Each phrase with its strength."""
        return list(zip(self.phrases, self.strengths, strict=True))

    def with_family(self, family: Iterable[tuple[str, float]]) -> Self:
        """With these phrases and strengths. Equally strong ones keep their order."""
        ordered = sorted(family, key=lambda member: -member[1])
        phrases, strengths = (tuple(member[at] for member in ordered) for at in (0, 1))
        return replace(self, phrases=phrases, strengths=strengths)  # type: ignore[arg-type]


def same_words(name: str) -> str:
    """Equal for names that differ only in letter case and spacing."""
    return " ".join(name.casefold().split())


def position_of(name: str, names: Sequence[str]) -> int | None:
    """By exact name, or else by `same_words`."""
    if name in names:
        return names.index(name)
    wanted = same_words(name)
    return next((at for at, other in enumerate(names) if same_words(other) == wanted), None)


def nearest(name: str, names: Sequence[str]) -> str:
    """The names most like a mistyped one, for a message."""
    return ", ".join(map(repr, get_close_matches(name, names, n=3, cutoff=0)))


def fits(typed: str, most_words: int) -> bool:
    """Whether it has a word, and no more than `most_words`."""
    is_short = len(typed) <= _LONGEST and len(_WORD.findall(typed)) <= most_words
    return is_short and any(map(str.isalnum, typed)) and not _NOT_TEXT.search(typed)


def tidy_name(typed: str) -> str:
    """A typed name with single spaces, or an error."""
    if not fits(typed, MAX_NAME_WORDS):
        raise ConceptError(f"A concept is a phrase of 1 to {MAX_NAME_WORDS} words.")
    return " ".join(typed.split())


def tidy_phrase(typed: str) -> str:
    """A typed phrase with single spaces and no punctuation around it, or an error."""
    phrase = " ".join(typed.split()).strip(" ,.;:!?\"“”'‘’«»()[]{}。，、")
    if not fits(phrase, MAX_PHRASE_WORDS):
        raise ConceptError(f"A phrase has from 1 to {MAX_PHRASE_WORDS} words.")
    return phrase
