"""GraphML. networkx's reader is not used: it drops nested graphs and every graph but the first."""

from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from gcb.errors import GraphError
from gcb.readers.formats.attributes import attribute_tables, caption_column
from gcb.readers.formats.files import opening
from gcb.readers.table import Tables, column_names


def read_tables(path: Path) -> Tables:
    """The nodes and edges of all the file's graphs, at any depth, with their values as written."""
    with opening(path, "GraphML"):
        root = ElementTree.parse(path).getroot()
        if root.tag.rpartition("}")[2] != "graphml":
            raise ValueError(f"it starts with <{root.tag}>")
    if root.find(".//{*}hyperedge") is not None:
        raise GraphError(f"{path.name} has hyperedges. Replace each with edges between two nodes.")

    drawings = {key.get("id") for key in root.iterfind("{*}key") if key.get("yfiles.type")}
    names, attributes = _attributes_of("node", root, drawings)
    elements = root.findall(".//{*}graph/{*}node")
    nodes = [(node.get("id", ""), attributes(node)) for node in elements]
    if drawings:  # yEd keeps a node's caption in its drawing
        captions = [(node.findtext("{*}data//{*}NodeLabel") or "").strip() for node in elements]
        column = caption_column(names, captions)
        for (_, values), caption in zip(nodes, captions, strict=True):
            values.setdefault(column, caption)

    _, attributes = _attributes_of("edge", root, drawings)
    edges, directed = [], []
    for graph in root.iterfind(".//{*}graph"):
        default = "true" if graph.get("edgedefault") == "directed" else "false"
        for edge in graph.iterfind("{*}edge"):
            values = attributes(edge)
            if drawings and (caption := edge.findtext("{*}data//{*}EdgeLabel", "").strip()):
                values.setdefault("label", caption)
            edges.append((edge.get("source"), edge.get("target"), values))
            directed.append(edge.get("directed", default).lower() in ("true", "1"))
    graphs = len(root.findall(".//{*}graph"))
    notes = [f"{path.name} holds {graphs:,} graphs, which were read as one."] * (graphs > 1)
    return attribute_tables(path.name, nodes, edges, directed, notes)


def _attributes_of(
    kind: str, root: Element, drawings: set[str | None]
) -> tuple[list[str], Callable[[Element], dict[str, str]]]:
    """The names that are declared for nodes or for edges, and what reads those of one."""
    keys = [key for key in root.iterfind("{*}key") if key.get("for", "all") in (kind, "all")]
    keys = [key for key in keys if key.get("id") not in drawings]
    names = column_names(key.get("attr.name") or key.get("id", "") for key in keys)
    name_of = {key.get("id", ""): name for key, name in zip(keys, names, strict=True)}
    defaults = {
        name: default
        for key, name in zip(keys, names, strict=True)
        if (default := key.findtext("{*}default"))
    }

    def attributes(element: Element) -> dict[str, str]:
        given = {data.get("key", ""): data.text or "" for data in element.iterfind("{*}data")}
        return defaults | {name_of.get(k, k): v for k, v in given.items() if k not in drawings}

    return names, attributes
