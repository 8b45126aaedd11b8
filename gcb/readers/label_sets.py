"""Whether the values of a label column hold several labels each, and which."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gcb.readers.lists import list_items
from gcb.readers.options import LabelMode

LIST_MARKS = ";|\n"  # seldom part of a name
_NAME_MARKS = ",/+ "  # often part of one


@dataclass(frozen=True)
class LabelSets:
    """The labels in each of a column's different values."""

    parts: list[list[str]]
    mark: str = ""  # that separates them, outside lists

    @property
    def are_several(self) -> bool:
        """Whether any value holds more than one."""
        return any(len(labels) > 1 for labels in self.parts)


def label_sets(
    values: Sequence[str], mode: LabelMode | None, key: Callable[[str], str]
) -> LabelSets:
    """Lists are taken apart, and so are separated values whose parts also occur alone.

    key: equal for two spellings of one label.
    """
    lists = list(map(list_items, values))
    plain = [value for value, items in zip(values, lists, strict=True) if items is None]
    alone = {key(items[0]) for items in lists if items and len(items) == 1}
    marks = [mark for mark in LIST_MARKS + _NAME_MARKS if any(mark in value for value in plain)]
    mark = next((mark for mark in marks if _separates(mark, plain, alone, key)), "")
    if mode == "several" and not mark:
        mark = next((mark for mark in marks if mark in LIST_MARKS + ","), "")

    parts = [
        _split(v, mark) if items is None else items for v, items in zip(values, lists, strict=True)
    ]
    if _are_indicators([labels for labels in parts if labels]):
        parts = [[str(n) for n, flag in enumerate(flags) if float(flag)] for flags in parts]
    return LabelSets([list({key(p): p for p in labels}.values()) for labels in parts], mark)


def unused_mark(values: Sequence[str]) -> str | None:
    """A value that looks like several labels, though its parts do not occur alone."""
    return next((value for value in values if any(mark in value for mark in LIST_MARKS)), None)


def _split(value: str, mark: str) -> list[str]:
    return [part.strip() for part in (value.split(mark) if mark else [value]) if part.strip()]


def _separates(
    mark: str, values: Sequence[str], alone: set[str], key: Callable[[str], str]
) -> bool:
    parts = [[key(part) for part in _split(value, mark)] for value in values]
    alone = alone | {labels[0] for labels in parts if len(labels) == 1}
    compounds = {tuple(labels) for labels in parts if len(labels) > 1}
    wholly = sum(alone.issuperset(labels) for labels in compounds)
    partly = sum(not alone.isdisjoint(labels) for labels in compounds)
    # In a path such as Hardware|Printer, each part keeps its place.
    places = defaultdict(set)
    for labels in compounds:
        for place, label in enumerate(labels):
            places[label].add(place)
    moving = sum(len(seen) > 1 for seen in places.values())
    if mark in LIST_MARKS:
        return bool(partly or moving or (alone and not compounds))
    if mark == ",":
        return (
            bool(wholly)
            or (len(compounds) > 1 and 2 * max(partly, moving) > len(compounds))
            or (moving > 1 and 3 * moving > len(places))
        )
    return wholly >= max(3, 0.8 * len(compounds))


def _are_indicators(parts: list[list[str]]) -> bool:
    """Lists such as [0, 1, 0], with a place for each class."""
    is_regular = len(set(map(len, parts))) == 1 and len(parts[0]) > 1
    return is_regular and all(flag in ("0", "1", "0.0", "1.0") for row in parts for flag in row)
