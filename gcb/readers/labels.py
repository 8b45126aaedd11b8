"""Labels, from the ways in which people write them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from gcb.arrays import Mask
from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.graph import JOINER, UNLABELLED, Rows, strata
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.ids import without_point_zero
from gcb.readers.label_sets import LabelSets, label_sets, unused_mark
from gcb.readers.lists import list_items
from gcb.readers.options import LabelMode
from gcb.wording import counted, listed

NO_LABEL = {*map(str.casefold, NO_VALUE), "-", "–", "—", "?", "unlabelled", "unlabeled"}
NO_LABEL |= {"#ref!", "#value!", "#name?", "#div/0!"}


@dataclass(frozen=True, eq=False)
class Labels:
    """What `Graph` keeps of the labels, and sentences for the data report."""

    of_node: Rows
    classes: tuple[str, ...]
    notes: tuple[str, ...]
    sets: Mask | None = None
    obstacles: tuple[str, ...] = ()

    def gathered(self, node_of_row: Rows) -> "Labels":
        """For a table with a row for each label of a node; the nodes count from 0."""
        if self.sets is None:
            return replace(self, of_node=np.full(node_of_row.max() + 1, UNLABELLED))
        sets = np.zeros((node_of_row.max() + 1, len(self.classes)), bool)
        rows, labels = self.sets.nonzero()
        sets[node_of_row[rows], labels] = True
        return replace(self, of_node=strata(sets), sets=sets)


def spelling_key(value: str) -> str:
    """Equal for values that differ only in letter case, spaces or a final full stop."""
    key = "".join(unicodedata.normalize("NFKC", value).casefold().split()).replace("−", "-")
    return key.removesuffix(".") or key


def are_codes(values: Iterable[str]) -> bool:
    """Such as EU and APAC, beside which NA is North America."""
    return all(re.fullmatch("[A-Z]{2,5}", value) for value in values)


def read_labels(cells: pd.Series, class_names: Mapping[str, str], mode: LabelMode | None) -> Labels:
    """One label to a node, or several if the cells or `mode` say so."""
    codes, distinct = pd.factorize(cells)
    values, counts = distinct.tolist(), np.bincount(codes).tolist()
    found = label_sets(values, mode, spelling_key)
    are_several = mode == "several" or (mode is None and found.are_several)
    parts = found.parts if are_several else _as_single_labels(values, counts, found)

    written = list(dict.fromkeys(label for labels in parts for label in labels))
    tidy = dict(zip(written, without_point_zero(pd.Series(written, dtype="str")), strict=True))
    key_of = {label: spelling_key(tidy[label]) for label in written}
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for labels, count in zip(parts, counts, strict=True):
        for label in labels:
            spellings[key_of[label]][" ".join(tidy[label].split())] += count
    names, notes = _class_names(spellings, class_names)

    classes = tuple(sorted(set(names.values()) - {""}))
    if classes and all(re.fullmatch(r"[-+]?\d+", name) for name in classes):
        notes.append(
            "The labels are only numbers; explanations read better with names, such as "
            f"--class-name {classes[-1]}=Theory."
        )
    notes += _mode_notes(values, found, mode)
    index = {name: label for label, name in enumerate(classes)}
    index_of = {label: index[names[key]] for label, key in key_of.items() if names.get(key)}
    sets = [tuple(sorted({index_of[one] for one in labels if one in index_of})) for labels in parts]
    if mode != "several" and all(len(labels) < 2 for labels in sets):
        only = np.array([labels[0] if labels else UNLABELLED for labels in sets], np.int64)
        return Labels(only[codes], classes, tuple(notes))
    if len(classes) > limits.MAX_CLASSES:  # and a table of nodes by classes would have no bound
        obstacle = limits.too_many_classes(classes)
        return Labels(np.full(len(codes), UNLABELLED), (), tuple(notes), obstacles=(obstacle,))
    of_values = np.zeros((len(sets), len(classes)), bool)
    for at, own in enumerate(sets):
        of_values[at, list(own)] = True
    of_nodes = of_values[codes]
    return Labels(strata(of_nodes), classes, tuple(notes), of_nodes)


def _as_single_labels(values: list[str], counts: list[int], found: LabelSets) -> list[list[str]]:
    """Each combination is one class, in whatever order, named as it is most often written."""
    combinations = [frozenset(map(spelling_key, labels)) for labels in found.parts]
    usual: dict[frozenset[str], str] = {}
    for at in sorted(range(len(values)), key=lambda at: (-counts[at], values[at])):
        is_list = list_items(values[at]) is not None
        name = JOINER.join(sorted(found.parts[at])) if is_list else values[at]
        usual.setdefault(combinations[at], name)
    return [
        [usual[combination]] if len(labels) > 1 else labels
        for labels, combination in zip(found.parts, combinations, strict=True)
    ]


def _mode_notes(values: list[str], found: LabelSets, mode: LabelMode | None) -> list[str]:
    if found.are_several:
        example = listed([next(v for v, p in zip(values, found.parts, strict=True) if len(p) > 1)])
        if mode == "one":
            return [f"Read each combination of labels, such as {example}, as one class."]
        return [f"Read values such as {example} as several labels; --labels one reads each as one."]
    if mode is None and not found.mark and (value := unused_mark(values)):
        return [
            f"Read values such as {listed([value])} as one label, since their parts do not occur "
            "alone; --labels several takes them apart."
        ]
    return []


def _class_names(
    spellings: Mapping[str, Counter[str]], class_names: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """The class of each spelling key that is a label, and notes."""
    names = {key: _usual(counts) for key, counts in spellings.items()}
    given = {spelling_key(str(label)): str(name).strip() for label, name in class_names.items()}
    if names and (unknown := [label for label in given if label not in names]):
        raise GraphError(
            f"No node has the label {unknown[0]!r}, so it cannot be given a class name; the "
            f"labels are {listed(sorted(names.values()), 20)}."
        )
    notes = []
    if blanks := [key for key in _placeholders(names) if key not in given]:
        nodes = counted(sum(spellings[key].total() for key in blanks), "node")
        equals = "=" if names[blanks[0]].startswith("-") else " "  # or it would pass for an option
        notes.append(
            f"Read {listed(names[key] for key in blanks)} as no label on {nodes}; if that is a "
            f"class, keep it with --class-name{equals}{names[blanks[0]]}=NAME."
        )
    names = {key: given.get(key, name) for key, name in names.items() if key not in blanks}
    if merged := [key for key in names if len(spellings[key]) > 1]:
        notes.append(
            f"Merged labels that differ only in case or spaces ({counted(len(merged), 'class')}): "
            f"{listed(spellings[merged[0]])} are all {names[merged[0]]!r}."
        )
    return names, notes


def _usual(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda s: (-spellings[s], s.isupper(), s.islower(), len(s), s))


def _placeholders(names: Mapping[str, str]) -> list[str]:
    others = {key: name for key, name in names.items() if key not in (*NO_LABEL, "-1")}
    among_codes = bool(others) and are_codes(others.values())
    # Beside +1 alone, or on a scale that goes lower, -1 is a class.
    is_signed = set(others) in ({"1"}, {"+1"}) or any(re.fullmatch(r"-\d+|\+1", k) for k in others)
    blanks = NO_LABEL - ({"na"} if among_codes else set()) | (set() if is_signed else {"-1"})
    return [key for key in names if key in blanks]
