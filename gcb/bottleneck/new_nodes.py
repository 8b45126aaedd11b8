"""Applying a model to nodes that its own graph does not have."""

import numpy as np

from gcb import progress
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.graph.checks import require_graph
from gcb.graph.graph import Graph
from gcb.graph.joining import joined, links_to_stored
from gcb.text.choice import require_readable

_HOPS_THAT_COUNT = 3  # the third gives the second its degrees


def with_new_nodes(stored: ClassifiedGraph, new: Graph) -> ClassifiedGraph:
    """A graph that starts with the `new` nodes. Links to stored ids bring those nodes along."""
    require_graph(new)
    encoder = stored.bottleneck.text_encoder
    require_readable(encoder, new.documents)
    embedded, links = EmbeddedGraph.of(new, encoder), links_to_stored(new, stored.graph)
    if new.outside_links:
        lost = len(new.outside_links) - len(links)
        progress.note(f"Links to the model's own nodes: {len(links):,}; to unknown ids: {lost:,}.")
    if links:
        graph, others = joined(new, stored.graph, links)
        is_near = np.arange(len(graph)) < len(new)
        for _ in range(_HOPS_THAT_COUNT):
            is_near |= graph.adjacency @ is_near > 0
        features = np.vstack(
            [embedded.features, stored.embedded.features[others[is_near[len(new) :]]]]
        )
        embedded = EmbeddedGraph(graph.subgraph(np.flatnonzero(is_near)), features, encoder)
    return stored.with_graph(embedded)
