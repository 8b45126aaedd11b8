"""Reading a graph from files or by name."""

from pathlib import Path

import numpy as np

from gcb.graph.graph import Graph, undirected


def read_graph(source: str | Path) -> Graph:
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
