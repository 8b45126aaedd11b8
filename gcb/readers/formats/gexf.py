"""GEXF. networkx's reader is not used: it refuses Gephi's namespaces and mixed directions."""

import re
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gcb.readers.formats.attributes import attribute_tables, caption_column
from gcb.readers.formats.files import opening
from gcb.readers.table import Tables, column_names
from gcb.wording import listed

_DIRECTIONS = ("directed", "undirected", "mutual")


def read_tables(path: Path) -> Tables:
    """The nodes and edges at any depth, with their values as written."""
    with opening(path, "GEXF"):
        root = ElementTree.parse(path).getroot()
        if root.tag.rpartition("}")[2] != "gexf":
            raise ValueError(f"it starts with <{root.tag}>")

    changing: set[str] = set()
    names, attributes = _attributes_of("node", root, changing)
    nodes, captions = [], []
    for node in root.iterfind(".//{*}nodes/{*}node"):
        nodes.append((node.get("id", ""), attributes(node)))
        # Writers fill in the id where there is no caption.
        captions.append("" if node.get("label") == node.get("id") else node.get("label", ""))
    column = caption_column(names, captions)
    for (_, values), caption in zip(nodes, captions, strict=True):
        if caption:
            values.setdefault(column, caption)

    _, attributes = _attributes_of("edge", root, changing)
    default = next((each.get("defaultedgetype") for each in root.iterfind("{*}graph")), None)
    edges, directed = [], []
    for edge in root.iterfind(".//{*}edges/{*}edge"):
        own = {key: edge.get(key) for key in ("kind", "label", "weight", "type") if edge.get(key)}
        # networkx also writes an attribute called `type` where the direction belongs.
        way = own.pop("type") if own.get("type") in _DIRECTIONS else default
        edges.append((edge.get("source"), edge.get("target"), own | attributes(edge)))
        directed.append(way == "directed")
    note = f"{path.name}: of values that change over time, the last was read: "
    notes = [f"{note}{listed(sorted(changing))}."] if changing else []
    return attribute_tables(path.name, nodes, edges, directed, notes)


def _attributes_of(
    kind: str, root: Element, changing: set[str]
) -> tuple[list[str], Callable[[Element], dict[str, object]]]:
    """The names that are declared for nodes or for edges, and what reads those of one.

    changing: is given the names whose values change over time.
    """
    declared = root.findall(f".//{{*}}attributes[@class='{kind}']/{{*}}attribute")
    names = column_names(each.get("title") or each.get("id", "") for each in declared)
    by_name = dict(zip(names, declared, strict=True))
    name_of = {each.get("id", ""): name for name, each in by_name.items()}
    defaults = {n: text for n, each in by_name.items() if (text := each.findtext("{*}default"))}
    lists = [name for name, each in by_name.items() if each.get("type", "").startswith("list")]

    def attributes(element: Element) -> dict[str, object]:
        given: dict[str, str] = {}
        for value in element.iterfind("{*}attvalues/{*}attvalue"):
            key = value.get("for") or value.get("id", "")
            name, text = name_of.get(key, key), value.get("value", "")
            if given.get(name, text) != text:
                changing.add(name)
            given[name] = text
        return {n: _items(v) if n in lists else v for n, v in (defaults | given).items()}

    return names, attributes


def _items(written: str) -> list[str] | str:
    """Version 1.3 writes a list in brackets, which is read later; earlier ones only separate it."""
    return written if written.startswith("[") else list(filter(None, re.split("[|;,]", written)))
