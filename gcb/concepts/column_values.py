"""The values that a column's nodes are grouped by."""

from collections import Counter

import numpy as np

from gcb.arrays import largest_first
from gcb.concepts.concept import same_words
from gcb.concepts.facts import range_phrases, values_of
from gcb.graph.cells import Cells

_FEWEST_NODES, _MOST_VALUES = 3, 500
_FEW_NUMBERS, _RANGES = 12, 5
_MOST_OF_A_KIND = 0.9  # of the cells: so many numbers or dates make it a column of those


def common_values(cells: Cells) -> list[str]:
    """The commonest first. Many numbers are cut into ranges; dates count by year or month."""
    values, counts = values_of(cells), np.bincount(cells.codes, minlength=len(cells.values))
    filled = counts @ np.array(list(map(bool, cells.values)))
    numbers = values.numbers[cells.codes]
    numbers = numbers[np.isfinite(numbers)]
    if len(numbers) > _MOST_OF_A_KIND * filled and len(np.unique(numbers)) > _FEW_NUMBERS:
        return range_phrases(_cuts(numbers))
    items = cells.items
    if counts @ np.array(list(map(bool, values.years))) > _MOST_OF_A_KIND * filled:
        length = len("2020" if len(set(filter(None, values.years))) > 1 else "2020-01")
        items = tuple(
            (cell[:length],) if year else ()
            for cell, year in zip(cells.values, values.years, strict=True)
        )
    nodes, spelled = Counter[str](), dict[str, str]()
    for at in largest_first(counts).tolist():
        for item in items[at]:
            nodes[spelled.setdefault(same_words(item), item)] += int(counts[at])
    return [item for item, count in nodes.most_common(_MOST_VALUES) if count >= _FEWEST_NODES]


def _cuts(numbers: np.ndarray) -> list[float]:
    """Near the quantiles, with as few digits as keep them apart."""
    exact = np.unique(np.quantile(numbers, np.arange(1, _RANGES) / _RANGES, method="higher"))
    exact = exact[exact > numbers.min()] if exact[-1] > numbers.min() else np.unique(numbers)[1:2]
    slack = np.diff(np.append(numbers.min(), exact)).min() / 4
    for digits in range(2, 12):
        cuts = [float(f"{cut:.{digits}g}") for cut in exact]
        if np.abs(cuts - exact).max() <= slack:
            return cuts
    return [float(cut) for cut in exact]
