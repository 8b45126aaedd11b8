"""networkx graphs."""

import networkx as nx

from gcb.errors import GraphError
from gcb.readers.formats.attributes import attribute_tables
from gcb.readers.table import Tables


def network_tables(network: nx.Graph, name: str) -> Tables:
    """networkx makes a bare node of an edge's unknown end; that stays an unknown id here."""
    if not isinstance(network, nx.Graph):
        raise GraphError(f"Expected a networkx graph, not a {type(network).__name__}.")
    nodes = [
        (node, network.graph.get("node_default", {}) | attributes)
        for node, attributes in network.nodes(data=True)
        if attributes or not network.degree(node)
    ]
    return attribute_tables(name, nodes, list(network.edges(data=True)), network.is_directed())
