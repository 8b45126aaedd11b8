"""Graphs from objects in memory. `Graph.from_frames` and its like are the public names."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from gcb.graph.graph import Graph
from gcb.readers.assembly import assemble
from gcb.readers.columns import Columns
from gcb.readers.formats.frames import frame_tables
from gcb.readers.options import Options
from gcb.readers.single_table import with_edges_apart
from gcb.readers.table import Tables

if TYPE_CHECKING:
    import networkx as nx


def from_frames(nodes: pd.DataFrame, edges: pd.DataFrame | None, name: str, **given: Any) -> Graph:
    """From pandas tables."""
    tables = with_edges_apart(frame_tables(nodes, edges), given["columns"] or Columns())
    return _assemble(tables, name, given)


def from_networkx(network: "nx.Graph", name: str, **given: Any) -> Graph:
    """From a networkx graph."""
    from gcb.readers.formats.networks import network_tables

    return _assemble(network_tables(network, name), name, given)


def from_pyg(data: object, name: str, **given: Any) -> Graph:
    """From a PyG `Data`."""
    from gcb.readers.formats.pyg import pyg_tables

    return _assemble(pyg_tables(data, name), name, given)


def _assemble(tables: Tables, name: str, given: dict[str, Any]) -> Graph:
    return assemble(tables, name, Options(**{k: v for k, v in given.items() if v is not None}))
