"""Texts that are fetched when they are asked for, so that a graph need not hold them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self, cast, overload

from gcb.graph.graph import Graph, document


@dataclass(frozen=True)
class LazyTexts(Sequence[str]):
    """Stands in for a list of texts that is only read, or added to."""

    size: int
    text_at: Callable[[int], str]

    @classmethod
    def as_list(cls, size: int, text_at: Callable[[int], str]) -> list[str]:
        """For a field of a Graph."""
        return cast(list[str], cls(size, text_at))

    def __len__(self) -> int:
        return self.size

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        rows = range(self.size)
        return (
            list(map(self.text_at, rows[at])) if isinstance(at, slice) else self.text_at(rows[at])
        )

    def __add__(self, more: list[str]) -> "LazyTexts":
        def text_at(row: int) -> str:
            return self.text_at(row) if row < self.size else more[row - self.size]

        return LazyTexts(self.size + len(more), text_at)


class LazyGraph(Graph):
    """A graph that does not gather its texts into `documents` either."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """The same nodes."""
        return cls(**{field.name: getattr(graph, field.name) for field in fields(graph)})

    @cached_property
    def documents(self) -> list[str]:
        return LazyTexts.as_list(len(self), lambda row: document(self.titles[row], self.texts[row]))
