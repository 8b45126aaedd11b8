"""What the miner needs to know about a language."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from enum import IntEnum

from gcb.concepts.mining.corpus import Corpus


class Standing(IntEnum):
    """What one occurrence shows about a phrase."""

    PART = 0  # inside a longer noun phrase
    DOUBTFUL = 1  # complete, unless its first word is a verb here
    WHOLE = 2  # a complete noun phrase


class Grammar(ABC):
    """Reads one corpus. Phrases are tuples of the corpus's word numbers."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    @abstractmethod
    def occurrences(self) -> Iterator[tuple[int, int, Standing]]:
        """Start and end tokens of each noun phrase, and of its parts that keep its head."""

    @abstractmethod
    def key(self, phrase: Sequence[int]) -> str | None:
        """Equal for variants of one phrase. None for boilerplate."""

    @abstractmethod
    def name(self, starts: Sequence[int], ends: Sequence[int]) -> str | None:
        """How to write the phrase with these whole occurrences. None if it names no topic."""
