from dataclasses import replace

import numpy as np
import pytest
import torch

from gcb.errors import EncoderError
from gcb.graph.egonet import ego_net
from gcb.graph.graph import adjacency_of, undirected
from gcb.paper.encoders import decoupled, message_passing
from gcb.paper.encoders.registry import frozen, new_encoder, restore_encoder

KINDS = ["decoupled", "gcn", "gat", "gt", "mlp"]
WIDTH = 96


def scrambled(kind):
    """Far from its start, where several layers are the identity and would hide a fault."""
    encoder, generator = frozen(new_encoder(kind, WIDTH)), torch.Generator().manual_seed(1)
    for weights in encoder.parameters():
        weights += 0.2 * torch.randn(weights.shape, generator=generator)
    return encoder


def encode(encoder, features, graph):
    return encoder(features, graph.adjacency, graph.degrees).vectors


@pytest.fixture(scope="module")
def features(graph):
    return torch.randn(len(graph), WIDTH, generator=torch.Generator().manual_seed(0)).half()


@pytest.mark.parametrize("kind", KINDS)
def test_an_ego_net_gives_its_centre_the_whole_graphs_vector(kind, graph, features):
    encoder = scrambled(kind)
    whole = encode(encoder, features, graph)
    torch.testing.assert_close(whole.norm(dim=1), torch.ones(len(graph)))
    for centre in range(0, len(graph), 7):
        ego = ego_net(graph, centre)
        alone = encode(encoder, features[ego.rows], ego)[0]
        torch.testing.assert_close(alone, whole[centre], atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", KINDS)
def test_only_the_mlp_ignores_edges_and_an_empty_lone_node_is_zero(kind, graph, features):
    encoder, bare = scrambled(kind), replace(graph, edges=undirected([]))
    same = torch.allclose(encode(encoder, features, graph), encode(encoder, features, bare))
    assert same == (kind == "mlp")
    assert not encode(encoder, torch.zeros_like(features), bare).any()


@pytest.mark.parametrize("kind", ["gat", "gt"])
def test_attention_in_blocks_of_edges_equals_attention_at_once(kind, graph, features, monkeypatch):
    encoder, sizes = scrambled(kind), []
    at_once = encode(encoder, features, graph)
    monkeypatch.setattr(message_passing, "_EDGES_PER_BLOCK", 16)
    encoder.first.register_forward_pre_hook(lambda _, inputs: sizes.append(inputs[1].shape[1]))
    torch.testing.assert_close(encode(encoder, features, graph), at_once)
    assert max(sizes) <= 16 + graph.degrees.max()


def test_the_gcn_follows_kipf_and_wellings_formula():
    encoder, features = scrambled("gcn"), torch.linspace(-1, 1, 3 * WIDTH).view(3, WIDTH)
    edge = 6**-0.5  # a path of three nodes, whose degrees with self-loops are 2, 3 and 2
    step = np.array([[1 / 2, edge, 0], [edge, 1 / 3, edge], [0, edge, 1 / 2]])
    weights = {name: value.double().numpy() for name, value in encoder.state_dict().items()}
    hidden = step @ features.numpy() @ weights["down.weight"].T @ weights["first.lin.weight"].T
    hidden = np.where(hidden > 0, hidden, weights["bend.weight"] * hidden)
    expected = step @ hidden @ weights["second.lin.weight"].T @ weights["up.weight"].T
    found = encoder(features, adjacency_of(undirected([(0, 1), (1, 2)]), 3), np.array([1, 2, 1]))
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    np.testing.assert_allclose(found.vectors, expected, atol=1e-5)


def test_weights_of_another_kind_are_refused():
    with pytest.raises(EncoderError, match="do not fit"):
        restore_encoder("gat", WIDTH, new_encoder("mlp", WIDTH).state_dict())


def test_encoding_in_blocks_changes_nothing(graph, features, monkeypatch):
    encoder = frozen(decoupled.DecoupledGCN(WIDTH))
    inputs = features, graph.adjacency, graph.degrees
    whole = encoder(*inputs)
    monkeypatch.setattr(decoupled, "_BLOCK", 16)
    torch.testing.assert_close(encoder(*inputs), whole)
