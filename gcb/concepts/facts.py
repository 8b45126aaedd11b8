"""Concepts that read a column. Their phrases are values, such as "Blocker" or "10 to under 20"."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array

from gcb.arrays import Floats, Indices
from gcb.concepts.concept import Concept, same_words
from gcb.graph.cells import Cells
from gcb.graph.graph import Graph
from gcb.memo import kept_on_first_argument

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_RANGES = (
    re.compile(rf"under (?P<high>{_NUMBER})"),
    re.compile(rf"(?P<low>{_NUMBER}) to under (?P<high>{_NUMBER})"),
    re.compile(rf"(?P<low>{_NUMBER}) or more"),
)
_DATE = re.compile(r"(\d{4})-\d\d(?=-\d\d(?!\d)|$)")


@dataclass(frozen=True, eq=False)
class Values:
    """A column's different cells, ready to be matched."""

    cells: Cells

    @cached_property
    def numbers(self) -> NDArray[np.float64]:
        """(values,) NaN for a cell that is no number."""
        is_number = re.compile(_NUMBER, re.IGNORECASE).fullmatch
        return np.array([float(cell) if is_number(cell) else np.nan for cell in self.cells.values])

    @cached_property
    def years(self) -> list[str]:
        """(values,) empty for a cell that is no date."""
        return [date[1] if (date := _DATE.match(cell)) else "" for cell in self.cells.values]

    def holding(self, phrase: str, listed: bool) -> Indices:
        """The values that list it, fall in its range, or are a date in its year or month.

        listed: whether cells are lists. A few rows cannot tell, so training's answer stands.
        """
        key = same_words(phrase)
        found = np.array(self._index(listed).get(key, []), np.int64)
        if not (bounds := next(filter(None, (each.fullmatch(key) for each in _RANGES)), None)):
            return found
        ends = bounds.groupdict()
        low, high = float(ends.get("low", "-inf")), float(ends.get("high", "inf"))
        return np.union1d(found, np.flatnonzero((self.numbers >= low) & (self.numbers < high)))

    def strengths(self, concept: Concept) -> Floats:
        """(values,) that of the concept's strongest phrase that each holds."""
        found = np.zeros(len(self.cells.values), np.float32)
        for phrase, strength in reversed(concept.family):
            found[self.holding(phrase, concept.listed)] = strength
        return found

    @kept_on_first_argument
    def _index(self, listed: bool) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, (cell, items) in enumerate(zip(self.cells.values, self.cells.items, strict=True)):
            keys = set(
                map(same_words, _parts(items) if listed else items if len(items) == 1 else (cell,))
            )
            keys |= {date[part] for key in keys if (date := _DATE.match(key)) for part in (0, 1)}
            for key in keys:
                index[key].append(at)
        return index


@kept_on_first_argument
def values_of(cells: Cells) -> Values:
    """All models of a graph share it."""
    return Values(cells)


def _parts(items: tuple[str, ...]) -> list[str]:
    return [*items, *(part.strip() for item in items if "," in item for part in item.split(","))]


def range_phrases(cuts: Sequence[float]) -> list[str]:
    """For the ranges that rising `cuts` divide all numbers into."""
    ends = [f"{cut:.12g}" for cut in cuts]
    between = (f"{low} to under {high}" for low, high in pairwise(ends))
    return [f"under {ends[0]}", *between, f"{ends[-1]} or more"]


def fact(column: str, value: str, cells: Cells) -> Concept:
    """The concept that a column has a value, named as a person would say it."""
    is_year = value[:4] in values_of(cells).years and value not in cells.values
    verb = "is in" if is_year else "has" if cells.are_lists else "is"
    return Concept(
        f"{column} {verb} {value}", (value,), (1.0,), column=column, listed=cells.are_lists
    )


def typed_fact(typed: str, graph: Graph) -> Concept | None:
    """What "priority is Low" stands for, if a model may read that column."""
    for column in sorted(graph.facts, key=len, reverse=True):
        pattern = rf"{re.escape(column)}\s*(?: is in | is | has |[:=])\s*(.+)"
        if said := re.fullmatch(pattern, typed, re.IGNORECASE):
            return replace(fact(column, said[1], graph.columns[column]), name=typed)
    return None


def fact_matrix(concepts: Sequence[Concept], graph: Graph) -> csr_array:
    """(nodes, concepts): how strongly each node's own cells state each; 0 for one of words."""
    rows, strengths, first = [np.empty(0, np.int64)], [np.empty(0, np.float32)], [0]
    for concept in concepts:
        count = 0
        if concept.column and (cells := graph.columns.get(concept.column)) is not None:
            found = values_of(cells).strengths(concept)[cells.codes]
            rows.append(np.flatnonzero(found))
            strengths.append(found[rows[-1]])
            count = len(rows[-1])
        first.append(first[-1] + count)
    parts = np.concatenate(strengths), np.concatenate(rows), first
    return csc_array(parts, shape=(len(graph), len(concepts))).tocsr()


def stating(concept: Concept, cells: Cells, row: int) -> tuple[str, int, int]:
    """The phrase by which a row's cell states the concept, and where it stands in the cell."""
    code = int(cells.codes[row])
    cell, items = cells.values[code], cells.items[code]
    alone = Values(Cells(np.zeros(1, np.int32), (cell,), (items,)))
    phrase = next(
        phrase for phrase in concept.phrases if len(alone.holding(phrase, concept.listed))
    )
    item = next((item for item in _parts(items) if same_words(item) == same_words(phrase)), cell)
    start = max(cell.find(item), 0)
    return phrase, start, start + len(item)
