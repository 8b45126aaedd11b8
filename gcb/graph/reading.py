"""Reading a graph from files or by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from gcb.graph.columns import Columns
from gcb.graph.graph import Graph, undirected

if TYPE_CHECKING:
    import pandas as pd


NAMED_GRAPHS = ("demo", "cora", "citeseer")


@dataclass(frozen=True)
class Preview:
    """The first rows of a graph's tables, as text, and the columns that were recognised."""

    nodes: "pd.DataFrame"
    edges: "pd.DataFrame | None"
    columns: Columns


def preview(
    source: str | Path, edges: str | Path | None = None, *, encoding: str | None = None
) -> Preview:
    import pandas as pd

    nodes, links = (
        pd.read_csv(Path(source) / name, dtype=str, nrows=20) for name in ("nodes.csv", "edges.csv")
    )
    return Preview(nodes, links, Columns())


def read_graph(
    source: str | Path,
    edges: str | Path | None = None,
    *,
    columns: Columns | None = None,
    class_names: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Graph:
    if source == "demo":
        from gcb.graph.demo import demo_graph

        return demo_graph()
    import pandas as pd

    folder = Path(source)
    nodes = pd.read_csv(folder / "nodes.csv", dtype=str, keep_default_na=False)
    links = pd.read_csv(folder / "edges.csv", dtype=str, keep_default_na=False)
    labels, classes = pd.factorize(nodes["label"].replace("", None), sort=True)
    index = pd.Index(nodes["id"])
    pairs = np.column_stack([index.get_indexer(links[end]) for end in ("source", "target")])
    keywords = [tuple(k.split(";")) for k in nodes["keywords"]] if "keywords" in nodes else None
    return Graph(
        ids=nodes["id"].tolist(),
        titles=nodes["title"].tolist(),
        texts=nodes["text"].tolist(),
        labels=labels,
        classes=tuple(classes),
        edges=undirected(pairs),
        keywords=keywords,
        name=folder.name,
    )
