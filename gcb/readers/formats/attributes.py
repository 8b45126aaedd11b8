"""What graph formats share: nodes with attributes, as tables."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import best_named, name_key
from gcb.readers.table import Tables, table_of


def attribute_tables(
    name: str,
    nodes: Sequence[tuple[object, Mapping[str, object]]],
    edges: Sequence[tuple[object, object]],
    notes: Iterable[str] = (),
) -> Tables:
    """From each node's id and attributes, and each edge's ends."""
    if not nodes:
        raise GraphError(f"{name} has no nodes with attributes. Export it again with them.")
    for node, count in Counter(node for node, _ in nodes).most_common(1):
        if count > 1:
            raise GraphError(f"{name}: {count} nodes have the id {node!r}. Give each its own id.")
    frame = pd.DataFrame([attributes for _, attributes in nodes], dtype=object)
    frame = frame.rename(columns=lambda n: f"attribute {n}" if name_key(str(n)) == "id" else n)
    frame.insert(0, "id", pd.Series([node for node, _ in nodes], dtype=object))
    ends = pd.DataFrame(edges, columns=["source", "target"], dtype=object)
    return Tables(table_of(name, frame, "node"), table_of(name, ends, "edge"), tuple(notes), "id")


def caption_column(attributes: Iterable[str], captions: Sequence[str]) -> str:
    """What a drawing shows on a node is its name, unless it repeats and nothing else is a class."""
    attributes, shown = list(attributes), list(filter(None, captions))
    are_names = len(shown) > 2 and len(set(shown)) == len(shown)
    if not (are_names or best_named(attributes, "label")):
        return "label"
    return "caption" if "name" in map(name_key, attributes) else "name"
