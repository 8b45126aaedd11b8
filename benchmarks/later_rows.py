"""A model of most of a graph, and the rest of that graph as rows that came later."""

from dataclasses import replace

import numpy as np

import gcb
from benchmarks.graphs import graph_named
from gcb import progress
from gcb.graph.arcs import OutsideLink
from gcb.graph.graph import Graph

_MOST_KNOWN = 3000


def model_and_later_rows(name: str, most_later: int) -> tuple[gcb.Model, Graph]:
    """At most half of the nodes come later. They keep their links to the model's nodes."""
    graph = graph_named(name)
    order = np.random.default_rng(0).permutation(len(graph))
    count = min(most_later, len(graph) // 2)
    later, known = (
        graph.subgraph(np.sort(rows)) for rows in (order[:count], order[count:][:_MOST_KNOWN])
    )
    pairs = np.array(graph.ids, object)[np.vstack([graph.edges, graph.edges[:, ::-1]])].tolist()
    links = [
        OutsideLink(later.row(a), b) for a, b in pairs if a in later.row_of and b in known.row_of
    ]
    with progress.reporting_to(progress.Silence()):
        return gcb.train(replace(known, split=None)), replace(later, outside_links=links)
