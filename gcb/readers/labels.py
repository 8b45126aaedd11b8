"""Labels and splits, from the ways in which people write them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcb.errors import GraphError
from gcb.graph.graph import UNLABELLED, Part, Rows
from gcb.readers.columns import name_key
from gcb.readers.ids import without_point_zero
from gcb.readers.table import NO_VALUE, Table
from gcb.wording import counted, listed

_NO_LABEL = {*map(str.casefold, NO_VALUE), "-", "–", "—", "?", "unlabelled", "unlabeled"}
_NO_LABEL |= {"#ref!", "#value!", "#name?", "#div/0!"}
_ONE_ITEM = re.compile(r"""\[(['"])([^'"]*)\1\]""")
_PART_OF = {
    **dict.fromkeys(["train", "training"], Part.TRAIN),
    **dict.fromkeys(
        ["validation", "val", "valid", "validate", "dev", "development"], Part.VALIDATION
    ),
    **dict.fromkeys(["test", "testing"], Part.TEST),
    **dict.fromkeys(["", "none", "unused", *_NO_LABEL], Part.UNUSED),
}


@dataclass(frozen=True, eq=False)
class Labels:
    of_node: Rows
    classes: tuple[str, ...]
    notes: tuple[str, ...]


def spelling_key(value: str) -> str:
    """Equal for values that differ only in letter case, spaces or a final full stop."""
    key = "".join(unicodedata.normalize("NFKC", value).casefold().split())
    return key.removesuffix(".") or key


def read_labels(cells: pd.Series, class_names: Mapping[str, str]) -> Labels:
    codes, written = pd.factorize(without_point_zero(cells.map(_single)))
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for value, count in zip(written, np.bincount(codes).tolist(), strict=True):
        if value:
            spellings[spelling_key(value)][" ".join(value.split())] += count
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
        notes.append(
            f"Read {listed(names[key] for key in blanks)} as no label on {nodes}; if that is a "
            f"class, keep it with --class-name {names[blanks[0]]}=NAME."
        )
    names = {key: given.get(key, name) for key, name in names.items() if key not in blanks}
    if merged := [key for key in names if len(spellings[key]) > 1]:
        notes.append(
            f"Merged labels that differ only in case or spaces ({counted(len(merged), 'class')}): "
            f"{listed(spellings[merged[0]])} are all {names[merged[0]]!r}."
        )
    classes = tuple(sorted(set(names.values()) - {""}))
    if classes and all(re.fullmatch(r"[-+]?\d+", name) for name in classes):
        notes.append(
            "The labels are only numbers; explanations read better with names, such as "
            f"--class-name {classes[-1]}=Theory."
        )
    index = {name: label for label, name in enumerate(classes)}
    labels = [index.get(names.get(spelling_key(value), ""), UNLABELLED) for value in written]
    return Labels(np.array(labels, np.int64)[codes], classes, tuple(notes))


def _single(cell: str) -> str:
    """A list of one label is that label."""
    return match[2] if cell[:1] == "[" and (match := _ONE_ITEM.fullmatch(cell)) else cell


def _usual(spellings: Counter[str]) -> str:
    return min(spellings, key=lambda s: (-spellings[s], s.isupper(), s.islower(), len(s), s))


def _placeholders(names: Mapping[str, str]) -> list[str]:
    others = [name for key, name in names.items() if key not in _NO_LABEL]
    among_codes = bool(others) and all(re.fullmatch("[A-Z]{2,5}", name) for name in others)
    # Beside EU and APAC, NA is North America.
    return [key for key in names if key in _NO_LABEL and not (key == "na" and among_codes)]


def mask_columns(table: Table) -> dict[str, Part]:
    """Columns like PyG's `train_mask`, which stand in for a split column."""
    matches = {name: re.fullmatch(r"(\w+) masks?", name_key(name)) for name in table.columns}
    return {name: _PART_OF[m[1]] for name, m in matches.items() if m and _PART_OF.get(m[1])}


def read_split(table: Table, column: str | None) -> NDArray[np.int8] | None:
    """A Part per row, from the column or else from masks; None if no row has one."""
    parts = np.zeros(len(table), np.int8)
    if column is not None:
        codes, written = pd.factorize(table.text(column))
        known = [_PART_OF.get(re.sub(r"[-_]?set$", "", spelling_key(value))) for value in written]
        if None in known:
            code = known.index(None)
            raise GraphError(
                f"{table.name}, {table.unit} {table.frame.index[np.argmax(codes == code)]}: "
                f"{listed([written[code]])} in the column {column!r} is not a split. Write train, "
                'validation, test or nothing, or ignore the column with --split-column "".'
            )
        parts = np.array(known, np.int8)[codes]
    else:
        for name, part in mask_columns(table).items():
            marked = table.text(name).str.lower().isin(["true", "1", "1.0", "yes"]).to_numpy()
            if (twice := marked & (parts != Part.UNUSED) & (parts != part)).any():
                raise GraphError(
                    f"{table.name}: {name} shares {counted(twice.sum(), 'node')} with another "
                    'mask. Put each node in one part, or ignore the masks with --split-column "".'
                )
            parts[marked] = part
    return parts if parts.any() else None
