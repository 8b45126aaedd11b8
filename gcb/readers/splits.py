"""Splits, from the ways in which people write them."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gcb.errors import GraphError
from gcb.graph.graph import Part
from gcb.readers.columns import name_key
from gcb.readers.labels import NO_LABEL, spelling_key
from gcb.readers.profiles import is_marked
from gcb.readers.table import Table
from gcb.wording import counted, listed

SPLIT_WORDS = {
    **dict.fromkeys(["train", "training"], Part.TRAIN),
    **dict.fromkeys(
        ["validation", "val", "valid", "validate", "dev", "development"], Part.VALIDATION
    ),
    **dict.fromkeys(["test", "testing"], Part.TEST),
}
_PART_OF = SPLIT_WORDS | dict.fromkeys(["", "none", "unused", *NO_LABEL], Part.UNUSED)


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
                f"{table.place(table.frame.index[np.argmax(codes == code)])}: "
                f"{listed([written[code]])} in the column {column!r} is not a split. Write train, "
                'validation, test or nothing, or ignore the column with --split-column "".'
            )
        parts = np.array(known, np.int8)[codes]
    else:
        for name, part in mask_columns(table).items():
            marked = is_marked(table.text(name))
            if (twice := marked & (parts != Part.UNUSED) & (parts != part)).any():
                raise GraphError(
                    f"{table.name}: {name} shares {counted(twice.sum(), 'node')} with another "
                    'mask. Put each node in one part, or ignore the masks with --split-column "".'
                )
            parts[marked] = part
    return parts if parts.any() else None
