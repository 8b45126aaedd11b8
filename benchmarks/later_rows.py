"""A model of most of a graph, and the rest of that graph as rows that came later."""

from dataclasses import replace

import numpy as np

import gcb
from benchmarks.graphs import graph_named
from benchmarks.timing import DATA
from gcb import progress, read_graph
from gcb.graph.arcs import Arcs, OutsideLink
from gcb.graph.graph import Graph

_MOST_KNOWN = 3000


def model_and_later_rows(name: str, most_later: int) -> tuple[gcb.Model, Graph]:
    """At most half of the nodes come later. They keep their links to the model's nodes."""
    graph = (
        read_graph(DATA / name) if name == "debian" else graph_named(name)
    )  # with all its labels
    order = np.random.default_rng(0).permutation(len(graph))
    count = min(most_later, len(graph) // 2)
    later, known = (
        graph.subgraph(np.sort(rows)) for rows in (order[:count], order[count:][:_MOST_KNOWN])
    )
    arcs = graph.arcs or Arcs.plain(graph.edges)
    pairs = zip(np.array(graph.ids, object)[arcs.ends].tolist(), arcs.of_type.tolist(), strict=True)
    links = [
        OutsideLink(later.row(new), old, arcs.types[kind], outgoing)
        for (a, b), kind in pairs
        for new, old, outgoing in ((a, b, True), (b, a, False))
        if new in later.row_of and old in known.row_of
    ]
    with progress.reporting_to(progress.Silence()):
        return gcb.train(replace(known, split=None)), replace(later, outside_links=links)
