"""Equations 1 to 6 of the paper, on cases small enough to work out on paper."""

from math import exp, log

import numpy as np
import pytest
import torch

from gcb.bottleneck.spreading import Links
from gcb.graph.graph import adjacency_of, undirected
from gcb.paper.encoders.contrastive import pair_losses, set_to_set_loss
from gcb.paper.encoders.registry import frozen, new_encoder
from gcb.paper.gates import bottleneck_loss, learn_gates, rank_by_gates
from gcb.paper.mlp import fit_mlp, prediction_loss
from gcb.paper.space import ConceptSpace
from gcb.training.examples import Examples

# Two instances with two views each. The first has the first two concepts, the second the third.
VIEWS = torch.tensor([[[1, 0], [0.6, 0.8]], [[0, 1], [0.8, 0.6]]], dtype=torch.float64)
CONCEPTS = torch.tensor([[1, 0], [0.8, 0.6], [0, 1]], dtype=torch.float64)
OWNERS = torch.tensor([0, 0, 1])


def info_nce(positive, *others):
    return -log(exp(positive / 0.07) / sum(exp(cosine / 0.07) for cosine in (positive, *others)))


PAIRS = [
    [info_nce(1, 0.8, 0), info_nce(0.6, 0.96, 0.8)],
    [info_nce(0.8, 1, 0), info_nce(0.96, 0.6, 0.8)],
    [info_nce(1, 0, 0.6), info_nce(0.6, 0.8, 1)],
]

# hidden = relu(a₀ − a₁, a₁); logits = (2 · hidden₀, hidden₁ + 1)
MLP = (
    (torch.tensor([[1.0, 0], [-1, 1]]), torch.zeros(2)),
    (torch.tensor([[2.0, 0], [0, 1]]), torch.tensor([0.0, 1])),
)
ACTIVATIONS = torch.tensor([[0.8, 0.4], [0.2, 0.8], [0.0, 0.0]])
LABELS = torch.tensor([0, 1, 1])
GATE_LOGITS = torch.tensor([log(3), -log(3)])  # gates of ¾ and ¼


def surprise(right, wrong):
    return -log(exp(right) / (exp(right) + exp(wrong)))


# Gated activations: (0.6, 0.1), (0.15, 0.2), (0, 0). Logits: (1, 1.1), (0, 1.2), (0, 1).
GATED_SURPRISE = (surprise(1, 1.1) + surprise(1.2, 0) + surprise(1, 0)) / 3


def test_equation_1_contrasts_each_pair_with_every_concept_of_the_batch():
    assert pair_losses(VIEWS, CONCEPTS, OWNERS).tolist() == [pytest.approx(row) for row in PAIRS]


def test_equation_2_adds_up_instances_views_and_concepts():
    assert 6 * float(set_to_set_loss(VIEWS, CONCEPTS, OWNERS)) == pytest.approx(
        sum(map(sum, PAIRS))
    )


def test_equation_3_is_the_plain_cosine():
    # Untrained and at this width, the GCN only averages the two linked nodes: (3, 4) and length 5.
    encoder, edge = frozen(new_encoder("gcn", 2)), undirected([(0, 1)])
    phrases = np.array([[1, 0], [0, -1], [0.8, -0.6]], "f")
    space = ConceptSpace(encoder)
    features = torch.tensor([[6.0, 0], [0, 8]])
    positions = space.locate(features, Links(adjacency_of(edge, 2), np.ones(2, int)))
    assert positions.activations(phrases)[0].tolist() == pytest.approx([0.6, -0.8, 0], abs=1e-6)


def test_equation_4_without_compression_is_the_labels_surprise_given_the_gated_concepts():
    loss = bottleneck_loss(MLP, GATE_LOGITS, ACTIVATIONS, LABELS, beta=0)
    assert float(loss) == pytest.approx(GATED_SURPRISE)


def test_equation_5_adds_the_gates_l1_norm():
    gate_logits = GATE_LOGITS.clone().requires_grad_()
    loss = bottleneck_loss(MLP, gate_logits, ACTIVATIONS, LABELS, beta=0.3)
    assert loss.item() == pytest.approx(GATED_SURPRISE + 0.3 * (3 / 4 + 1 / 4))
    wide = bottleneck_loss(MLP, torch.tensor([log(3), 0]), ACTIVATIONS[2:], LABELS[2:], beta=0.3)
    assert float(wide) == pytest.approx(surprise(1, 0) + 0.3 * (3 / 4 + 1 / 2))


def test_equation_6_weighs_every_node_the_same():
    # Logits: (0.8, 1.4), (0, 1.8), (0, 1).
    expected = (surprise(0.8, 1.4) + surprise(1.8, 0) + surprise(1, 0)) / 3
    assert float(prediction_loss(MLP, ACTIVATIONS, LABELS)) == pytest.approx(expected)


def exclusive_or(validation=100):
    """Cosine-like activations, of which columns 2 and 5 decide the label, and only together."""
    activations = 0.3 + 0.05 * torch.randn(500, 8, generator=torch.Generator().manual_seed(0))
    labels = ((activations[:, 2] > 0.3) ^ (activations[:, 5] > 0.3)).long().numpy()
    examples = Examples(np.arange(500), labels[:300], labels[300:][:validation], 2)
    return activations, examples, labels


def test_the_widest_gates_are_those_of_the_concepts_that_matter():
    activations, examples, _ = exclusive_or()
    assert set(rank_by_gates(activations, examples, 0)[:2]) == {2, 5}


def test_a_larger_beta_compresses_more():
    activations, examples, _ = exclusive_or()
    loose, usual, tight = (learn_gates(activations, examples, 0, b).sum() for b in (0, 0.01, 1))
    assert loose > usual > tight


@pytest.mark.parametrize("validation", [100, 0])
def test_the_mlp_learns_what_no_linear_model_can_from_plain_activations(validation):
    activations, examples, labels = exclusive_or(validation)
    logits = fit_mlp(activations, examples, 0).logits(activations.numpy())
    assert (logits.argmax(axis=1) == labels)[400:].mean() > 0.9
    assert np.array_equal(logits, fit_mlp(activations, examples, 0).logits(activations.numpy()))
