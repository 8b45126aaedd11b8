import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from gcb.experiments.baselines import fit_baseline, training
from gcb.experiments.baselines.dir_gnn import DIRGNN, interventional_risks
from gcb.experiments.baselines.egonets import ego_nets
from gcb.experiments.baselines.gib import GIB, connectivity_loss, donsker_varadhan
from gcb.experiments.baselines.inputs import Inputs, Scaling
from gcb.experiments.baselines.network import Targets
from gcb.experiments.baselines.segnn import SEGNN, Summary, similarity
from gcb.experiments.baselines.vgib import VGIB, information_bound
from gcb.graph.graph import Part, undirected
from tests.experiments.motifs import WIDTH, planted_motifs

GRAPH, FEATURES, IN_MOTIF = planted_motifs()


def nets_of(pairs, rows):
    graph = replace(GRAPH, edges=undirected(pairs))
    inputs = Inputs(graph, FEATURES, Scaling.of(FEATURES), "cpu", np.random.default_rng(0))
    return ego_nets(inputs, np.array(rows))


@pytest.mark.parametrize("name", ["dir-gnn", "gib", "vgib"])
def test_the_planted_motif_is_selected_in_unseen_ego_nets(name, monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 150)
    fitted, rows = fit_baseline(name, GRAPH, FEATURES.numpy(), 0), GRAPH.labelled_rows(Part.TEST)
    nets = fitted.network.batch(fitted.inputs(GRAPH, FEATURES.numpy()), rows)
    around = (nets.hops > 0).cpu().numpy()
    scores = fitted.network.selection(nets).detach().cpu().numpy()[around].reshape(len(rows), 12)
    planted = IN_MOTIF[nets.rows[around]].reshape(len(rows), 12)
    # Of the 3 best-scored nodes, chance would put a quarter in the motif.
    assert np.take_along_axis(planted, scores.argsort(axis=1)[:, -3:], axis=1).mean() > 0.85
    assert (fitted.predict(GRAPH, FEATURES.numpy())[rows] == GRAPH.labels[rows]).mean() > 0.9


def test_an_ego_net_is_two_hops():
    nets = nets_of([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4)], [9, 0])
    assert nets.rows.tolist() == [9, 0, 1, 2, 3]
    assert nets.hops.tolist() == [0, 0, 1, 1, 2]
    assert nets.rows[nets.centres].tolist() == [9, 0]
    assert nets.rows[nets.links.T].tolist() == [[0, 1], [0, 2], [1, 2], [2, 3]]


def test_links_are_ranked_within_their_ego_net():
    nets = nets_of([(0, 1), (0, 2), (5, 6), (5, 7), (5, 8)], [0, 5])
    assert nets.link_ranks(torch.tensor([9, 1, 5, 7, 0])).tolist() == [1, 0, 1, 2, 0]


def test_dir_scales_causal_logits_by_the_sigmoid_of_each_spurious_part():
    targets = Targets(torch.tensor([0]), torch.ones(1))
    spurious = torch.tensor([[0.0, 0.0], [50.0, -50.0]])
    risks = interventional_risks(torch.tensor([[2.0, 4.0]]), spurious, targets)
    assert risks.tolist() == pytest.approx([math.log(1 + math.e), math.log(1 + math.exp(-2))])


def test_dirs_spurious_classifier_takes_no_part_in_predictions():
    network, nets = DIRGNN(WIDTH, 3).eval(), nets_of(GRAPH.edges, [0, 13])
    network(nets).sum().backward()
    assert network.spurious_classifier.weight.grad is None
    assert network.link_scorer[0].weight.grad.any()


def test_gibs_connectivity_loss_is_the_dense_formula():
    nets = nets_of([(0, 1), (0, 2), (2, 3)], [0, 9])
    inside = np.array([0.9, 0.2, 0.7, 0.4, 0.5])
    adjacency = np.array([[0, 1, 1, 0], [1, 0, 0, 0], [1, 0, 0, 1], [0, 0, 1, 0]])
    assignment = np.column_stack([inside[:4], 1 - inside[:4]])
    between = assignment.T @ adjacency @ assignment
    expected = np.linalg.norm(between / between.sum(axis=1, keepdims=True) - np.eye(2))
    found = connectivity_loss(nets, torch.tensor(inside)[:, None])
    assert float(found) == pytest.approx(expected, rel=1e-4)


def test_the_donsker_varadhan_bound():
    bound = donsker_varadhan(torch.tensor([1.0, 3.0]), torch.tensor([2.0, 4.0]).log())
    assert float(bound) == pytest.approx(2 - math.log(3))


def test_gibs_critic_finds_dependence_only_where_there_is_some():
    torch.manual_seed(0)

    def estimate(dependent):
        network = GIB(WIDTH, 3)
        for _ in range(20):
            whole, other = torch.randn(2, 256, 1).expand(-1, -1, 64) / 4
            information = network.information(whole, whole if dependent else other)
            network._train_critic(whole, whole if dependent else other)
        return float(information)

    assert estimate(dependent=True) > 1 > 0.2 > estimate(dependent=False)


def test_vgibs_bound():
    members, kept = torch.tensor([[2.0], [-1.0]]), torch.tensor([[0.5], [0.2]])
    noise, signal = 0.25 + 0.64, 1.0 - 0.2
    expected = -math.log(noise) / 2 + noise / 4 + signal**2 / 4
    bound = information_bound(nets_of([(0, 1)], [0]), members, kept)
    assert float(bound) == pytest.approx(expected, rel=1e-4)


def test_segnn_matches_each_link_with_the_most_similar_one():
    east, north, between = [1.0, 0.0], [0.0, 1.0], [0.6, 0.8]
    present = torch.tensor([[True, True, False]])
    node = Summary(torch.tensor([east]), torch.tensor([[east, north, east]]), present)
    labelled = Summary(torch.tensor([between]), torch.tensor([[between, east, north]]), present)
    assert float(similarity(node, labelled, 0.25)) == pytest.approx(0.25 * 0.6 + 0.75 * 0.9)


def test_segnn_predicts_from_five_training_nodes_per_class(monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 5)
    fitted = fit_baseline("segnn", GRAPH, FEATURES.numpy(), 0)
    assert fitted.network.memory_labels.bincount().tolist() == [5, 5, 5]
    before = fitted.predict(GRAPH, FEATURES.numpy())
    fitted.network.memory_labels = (fitted.network.memory_labels + 1) % 3
    assert (fitted.predict(GRAPH, FEATURES.numpy()) == (before + 1) % 3).all()


@pytest.mark.parametrize(
    ("build", "weight"),
    [
        (DIRGNN, "variance_weight"),
        (GIB, "connectivity_weight"),
        (GIB, "information_weight"),
        (VGIB, "information_weight"),
        (SEGNN, "contrast_weight"),
    ],
)
def test_each_defining_term_moves_the_weights(build, weight):
    nets = nets_of(GRAPH.edges, range(0, 13 * 12, 13))
    targets = Targets(torch.arange(12) % 3, torch.full([12], 1 / 12))

    def gradient(**changes):
        torch.manual_seed(0)
        network = build(WIDTH, 3)
        vars(network).update(changes)
        network.loss(nets, targets).backward()
        return torch.cat([p.grad.flatten() for p in network.parameters() if p.grad is not None])

    assert torch.equal(gradient(), gradient())
    assert not torch.equal(gradient(), gradient(**{weight: 0.0}))
