"""Phrases together with their vectors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gcb.arrays import Floats
from gcb.text.encoder import TextEncoder


@dataclass(frozen=True, eq=False)
class Phrases:
    """A table of phrases."""

    names: tuple[str, ...]
    vectors: Floats  # (phrases, width), of unit length

    @classmethod
    def embed(cls, names: Sequence[str], encoder: TextEncoder) -> Self:
        """With the encoder's own vectors."""
        return cls(tuple(names), encoder.embed(names, "Embedding phrases").astype(np.float32))

    def __len__(self) -> int:
        return len(self.names)

    def take(self, positions: Iterable[int]) -> Self:
        """Those at these positions, in that order."""
        kept = [int(position) for position in positions]
        return type(self)(tuple(self.names[position] for position in kept), self.vectors[kept])

    def named(self, names: Iterable[str]) -> Self:
        """The given ones, in their order."""
        position = {name: at for at, name in reversed(list(enumerate(self.names)))}
        return self.take(position[name] for name in names)

    def __add__(self, other: "Phrases") -> Self:
        return type(self)(self.names + other.names, np.vstack([self.vectors, other.vectors]))
