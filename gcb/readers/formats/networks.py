"""networkx graphs, and the GraphML and GEXF files that networkx reads."""

import io
import warnings
from collections import Counter
from collections.abc import Container
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import pandas as pd

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.columns import Columns, candidates, name_key
from gcb.readers.formats.files import opening
from gcb.readers.table import Tables, table_of


def network_tables(network: nx.Graph, name: str, declared: Container[str] | None = None) -> Tables:
    """networkx makes a bare node of an edge's unknown end; that stays an unknown id here."""
    if not isinstance(network, nx.Graph):
        raise GraphError(f"Expected a networkx graph, not a {type(network).__name__}.")
    nodes = {
        node: network.graph.get("node_default", {}) | attributes
        for node, attributes in network.nodes(data=True)
        if (attributes or not network.degree(node) if declared is None else node in declared)
    }
    frame = pd.DataFrame(list(nodes.values()), dtype=object)
    frame = frame.rename(columns=lambda n: f"attribute {n}" if name_key(str(n)) == "id" else n)
    frame.insert(0, "id", pd.Series(list(nodes), dtype=object))
    edges = pd.DataFrame(list(network.edges()), columns=["source", "target"], dtype=object)
    return Tables(table_of(name, frame, "node"), table_of(name, edges, "edge"), (), "id")


def read_graphml(path: Path) -> Tables:
    with opening(path, "GraphML"), warnings.catch_warnings(action="ignore"):
        declared = _declared_ids(ElementTree.parse(path).getroot(), path.name)
        return network_tables(nx.read_graphml(path, force_multigraph=True), path.name, declared)


def read_gexf(path: Path) -> Tables:
    """In GEXF `label` is a node's display name, unless nothing else could be its class."""
    with opening(path, "GEXF"), warnings.catch_warnings(action="ignore"):
        root = ElementTree.parse(path).getroot()
        declared = _declared_ids(root, path.name)
        attributes = root.findall(".//{*}attributes[@class='node']/{*}attribute")
        for attribute in attributes:
            if attribute.get("title") == "label":  # networkx would overwrite it with the name
                attribute.set("title", "Label")
        network = nx.read_gexf(io.BytesIO(ElementTree.tostring(root)))

    titles = [attribute.get("title", "") for attribute in attributes]
    has_class = candidates(titles, ["label"], Columns(), path.name)["label"]
    for node, values in network.nodes(data=True):
        shown = values.pop("label", None)
        if shown not in (None, node):  # writers fill in the id where there is none
            values.setdefault("name" if has_class else "label", shown)
    return network_tables(network, path.name, declared)


def _declared_ids(root: ElementTree.Element, name: str) -> Container[str]:
    """networkx would let a second node of the same id overwrite the first without a word."""
    counts = Counter(node.get("id", "") for node in root.iterfind(".//{*}node"))
    if len(counts) > limits.MAX_NODES:
        raise GraphError(limits.too_many(name, limits.MAX_NODES, "nodes"))
    for node, count in counts.most_common(1):
        if count > 1:
            raise GraphError(f"{name}: {count} nodes have the id {node!r}. Give each its own id.")
    return counts
