"""A column of the node table that the user asked to keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Indices


@dataclass(frozen=True, eq=False)
class Cells:
    """Each different cell is held once."""

    codes: NDArray[np.int32]  # (nodes,) index into `values`
    values: tuple[str, ...]  # as written; empty for a blank
    # What each value lists, such as two tags. Every item stands in its value word for word.
    items: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, cells: Sequence[str]) -> Self:
        """From cells that hold one thing each."""
        code_of: dict[str, int] = {}
        codes = np.array([code_of.setdefault(cell, len(code_of)) for cell in cells], np.int32)
        return cls(codes, tuple(code_of), tuple((value,) if value else () for value in code_of))

    @cached_property
    def are_lists(self) -> bool:
        """Whether any cell has several items."""
        return any(len(items) > 1 for items in self.items)

    def __getitem__(self, row: int) -> str:
        return self.values[int(self.codes[row])]

    def tolist(self) -> list[str]:
        """The cell of every node."""
        return [self.values[code] for code in self.codes.tolist()]

    def take(self, rows: Indices) -> Self:
        """Of these nodes, keeping nothing of the others."""
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        values, items = (tuple(each[at] for at in used) for each in (self.values, self.items))
        return type(self)(codes.astype(np.int32), values, items)  # type: ignore[arg-type]

    def __add__(self, other: "Cells") -> Self:
        codes = np.append(self.codes, other.codes + np.int32(len(self.values)))
        return type(self)(codes, self.values + other.values, self.items + other.items)
