"""Phrases together with their vectors. A concept is never anything else."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from gcb.text.encoder import TextEncoder


@dataclass(frozen=True, eq=False)
class Phrases:
    names: tuple[str, ...]
    vectors: Tensor  # (phrases, width), single precision

    @classmethod
    def embed(cls, names: Sequence[str], encoder: TextEncoder) -> Self:
        return cls(tuple(names), encoder.embed(names, "Embedding phrases").float())

    def __len__(self) -> int:
        return len(self.names)

    def take(self, positions: Iterable[int]) -> Self:
        kept = [int(position) for position in positions]
        return type(self)(tuple(self.names[position] for position in kept), self.vectors[kept])

    def __add__(self, other: "Phrases") -> Self:
        return type(self)(self.names + other.names, torch.cat([self.vectors, other.vectors]))
