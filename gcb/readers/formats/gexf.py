"""GEXF. networkx's reader is not used: it refuses Gephi's namespaces and mixed directions."""

import re
from pathlib import Path
from xml.etree import ElementTree

from gcb.readers.formats.attributes import attribute_tables, caption_column
from gcb.readers.formats.files import opening
from gcb.readers.table import Tables, column_names
from gcb.wording import listed


def read_tables(path: Path) -> Tables:
    """The nodes and edges at any depth, with their values as written."""
    with opening(path, "GEXF"):
        root = ElementTree.parse(path).getroot()
        if root.tag.rpartition("}")[2] != "gexf":
            raise ValueError(f"it starts with <{root.tag}>")

    declared = root.findall(".//{*}attributes[@class='node']/{*}attribute")
    names = column_names(each.get("title") or each.get("id", "") for each in declared)
    by_name = dict(zip(names, declared, strict=True))
    name_of = {each.get("id", ""): name for name, each in by_name.items()}
    defaults = {n: text for n, each in by_name.items() if (text := each.findtext("{*}default"))}
    lists = [name for name, each in by_name.items() if each.get("type", "").startswith("list")]

    nodes, captions, changing = [], [], set()
    for node in root.iterfind(".//{*}nodes/{*}node"):
        given: dict[str, str] = {}
        for value in node.iterfind("{*}attvalues/{*}attvalue"):
            key = value.get("for") or value.get("id", "")
            name, text = name_of.get(key, key), value.get("value", "")
            if given.get(name, text) != text:
                changing.add(name)
            given[name] = text
        given = defaults | given
        values: dict[str, object] = {n: _items(v) if n in lists else v for n, v in given.items()}
        nodes.append((node.get("id", ""), values))
        # Writers fill in the id where there is no caption.
        captions.append("" if node.get("label") == node.get("id") else node.get("label", ""))
    column = caption_column(names, captions)
    for (_, values), caption in zip(nodes, captions, strict=True):
        if caption:
            values.setdefault(column, caption)

    edges = [(e.get("source"), e.get("target")) for e in root.iterfind(".//{*}edges/{*}edge")]
    note = f"{path.name}: of values that change over time, the last was read: "
    notes = [f"{note}{listed(sorted(changing))}."] if changing else []
    return attribute_tables(path.name, nodes, edges, notes)


def _items(written: str) -> list[str] | str:
    """Version 1.3 writes a list in brackets, which is read later; earlier ones only separate it."""
    return written if written.startswith("[") else list(filter(None, re.split("[|;,]", written)))
