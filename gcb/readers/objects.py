"""Graphs from objects in memory. `Graph.from_frames` and its like are the public names."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from gcb.graph.graph import Graph
from gcb.readers.assembly import assemble
from gcb.readers.columns import Columns
from gcb.readers.formats.records import frame_tables

if TYPE_CHECKING:
    import networkx as nx


def from_frames(
    nodes: pd.DataFrame,
    edges: pd.DataFrame | None,
    name: str,
    columns: Columns | None,
    class_names: Mapping[str, str] | None,
) -> Graph:
    """From pandas tables."""
    return assemble(frame_tables(nodes, edges), name, columns, class_names)


def from_networkx(
    network: "nx.Graph", name: str, columns: Columns | None, class_names: Mapping[str, str] | None
) -> Graph:
    """From a networkx graph."""
    from gcb.readers.formats.networks import network_tables

    return assemble(network_tables(network, name), name, columns, class_names)


def from_pyg(
    data: object, name: str, columns: Columns | None, class_names: Mapping[str, str] | None
) -> Graph:
    """From a PyG `Data`."""
    from gcb.readers.formats.pyg import pyg_tables

    return assemble(pyg_tables(data, name), name, columns, class_names)
