"""What graph formats share: nodes with attributes, as tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import EDGE_ROLES, best_named, name_key
from gcb.readers.table import DECLARED_DIRECTION, Tables, table_of


def attribute_tables(
    name: str,
    nodes: Sequence[tuple[object, Mapping[str, object]]],
    edges: Sequence[tuple[object, object, Mapping[str, object]]],
    directed: bool | Sequence[bool],
    notes: Iterable[str] = (),
) -> Tables:
    """From each node's id and attributes, and each edge's ends, attributes and direction."""
    if not nodes:
        raise GraphError(f"{name} has no nodes with attributes. Export it again with them.")
    for node, count in Counter(node for node, _ in nodes).most_common(1):
        if count > 1:
            raise GraphError(f"{name}: {count} nodes have the id {node!r}. Give each its own id.")
    frame = pd.DataFrame([attributes for _, attributes in nodes], dtype=object)
    frame = frame.rename(columns=lambda n: _apart(n, ["id"]))
    frame.insert(0, "id", pd.Series([node for node, _ in nodes], dtype=object))
    ends = pd.DataFrame([edge[:2] for edge in edges], columns=list(EDGE_ROLES), dtype=object)
    if has_details := any(details for _, _, details in edges):
        own = pd.DataFrame([details for _, _, details in edges], dtype=object)
        ends = ends.join(own.rename(columns=lambda n: _apart(n, EDGE_ROLES)))
    if has_details or np.any(directed):
        ends[DECLARED_DIRECTION] = pd.Series(directed, ends.index, np.int8)
    return Tables(table_of(name, frame, "node"), table_of(name, ends, "edge"), tuple(notes), "id")


def _apart(attribute: object, reserved: Sequence[str]) -> object:
    return f"attribute {attribute}" if name_key(str(attribute)) in reserved else attribute


def caption_column(attributes: Iterable[str], captions: Sequence[str]) -> str:
    """What a drawing shows on a node is its name, unless it repeats and nothing else is a class."""
    attributes, shown = list(attributes), list(filter(None, captions))
    are_names = len(shown) > 2 and len(set(shown)) == len(shown)
    if not (are_names or best_named(attributes, "label")):
        return "label"
    return "caption" if "name" in map(name_key, attributes) else "name"
