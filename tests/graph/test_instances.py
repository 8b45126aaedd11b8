from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcb.graph.graph import undirected
from gcb.graph.instances import perturbed, sample_instance

NODES = st.integers(0, 39)


def pairs(edges):
    return {frozenset(edge) for edge in np.asarray(edges).tolist()}


@given(st.lists(st.tuples(NODES, NODES), max_size=300), NODES)
def test_an_instance_is_the_nearest_part_of_the_two_hop_ego_net(graph, links, centre):
    graph, random = replace(graph, edges=undirected(links)), np.random.default_rng(0)
    whole = nx.Graph(graph.edges.tolist())
    whole.add_node(centre)
    hops = nx.single_source_shortest_path_length(whole, centre, 2)
    instance = sample_instance(graph, centre, random)
    assert [hops[row] for row in instance.rows] == sorted(hops.values())[:21]
    assert pairs(instance.rows[instance.edges]) == pairs(list(whole.subgraph(instance.rows).edges))

    view = perturbed(instance, random)
    assert len(pairs(view)) == len(view)
    assert abs(len(pairs(view) ^ pairs(instance.edges)) - len(instance.edges) / 5) < 1


def test_views_drop_and_add_edges_equally(graph):
    random = np.random.default_rng(0)
    instance = sample_instance(graph, 0, random)
    edges, views = pairs(instance.edges), [pairs(perturbed(instance, random)) for _ in range(400)]
    dropped, added = np.mean([(len(edges - view), len(view - edges)) for view in views], axis=0)
    assert (dropped / len(edges), added / len(edges)) == pytest.approx((0.1, 0.1), abs=0.01)
