"""The solver, the teacher and the selection, on made-up numbers."""

import numpy as np
import pytest
import torch
from gcb.bottleneck.calibration import calibrated
from gcb.bottleneck.examples import Examples
from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.selection import select_greedily
from gcb.bottleneck.space import ConceptSpace, Positions
from gcb.bottleneck.teacher import teacher_targets
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax

from gcb.bottleneck.predictor import Predictor
from gcb.paper.encoders.decoupled import DecoupledGCN
from gcb.paper.encoders.graph_encoder import Encoding


def problem(seed, nodes=60, features=5, classes=3):
    random = torch.Generator().manual_seed(seed)
    inputs = torch.randn(nodes, features, generator=random).relu()
    targets = (inputs @ torch.randn(features, classes, generator=random)).softmax(dim=1)
    targets *= torch.rand(nodes, 1, generator=random)
    return inputs, targets / targets.sum()


@given(st.integers(0, 1000), st.sampled_from([(False, 0.0), (True, 0.0), (True, 0.01)]))
def test_the_solver_reaches_the_minimum_that_scipy_finds(seed, options):
    (nonnegative, lasso), (inputs, targets) = options, problem(seed)

    def loss(flat):
        weights, bias = flat[:15].reshape(5, 3), flat[15:]
        fit = -(targets.numpy() * log_softmax(inputs.numpy() @ weights + bias, axis=1)).sum()
        return fit + 0.001 * (weights**2).sum() / 2 + lasso * weights.sum()

    bounds = [(0 if nonnegative else None, None)] * 15 + [(None, None)] * 3
    best = minimize(loss, np.zeros(18), bounds=bounds).fun
    weights, bias = fit_linear(inputs, targets, 0.001, nonnegative=nonnegative, lasso=lasso).layers[
        0
    ]
    assert loss(torch.cat([weights.flatten(), bias]).double().numpy()) < best + 2e-4
    assert not nonnegative or weights.min() >= 0


def test_activations_that_never_fire_leave_the_class_shares():
    inputs, targets = problem(0)
    fitted = fit_linear(0 * inputs, targets, 1e-6, nonnegative=True)
    assert torch.allclose(fitted.logits(0 * inputs[0]).softmax(0), targets.sum(0), atol=2e-3)


def test_calibration_undoes_overconfidence():
    torch.manual_seed(0)
    logits = 2 * torch.randn(4000, 3)
    labels = torch.multinomial(logits.softmax(dim=1), 1)[:, 0]
    bold = Predictor(((4 * torch.eye(3), torch.zeros(3)),))
    assert calibrated(bold, logits, labels).layers[0][0][0, 0] == pytest.approx(1, abs=0.1)


def test_the_teacher_follows_the_class_mix_of_the_unlabelled_nodes():
    torch.manual_seed(0)
    labels = torch.tensor(([0] * 40 + [1] * 10) * 2 + [0] * 50 + [1] * 450)
    vectors = torch.eye(8)[labels] + 0.2 * torch.randn(600, 8)
    targets = teacher_targets(Examples(Positions(vectors, None), labels[:50], labels[50:100], 2))
    assert (targets.argmax(dim=1) == labels).float().mean() > 0.97
    assert ((targets[:50] > 0).sum(dim=1) == 1).all()
    assert targets.sum(dim=0).tolist() == pytest.approx([0.25, 0.75], abs=0.05)  # √0.1 : √0.9


def planted():
    """Columns 0 to 2 are noise, 3 to 5 show one class each, and 6 copies 3."""
    torch.manual_seed(0)
    targets = torch.eye(3).repeat(100, 1)
    signal = targets * torch.rand(300, 3)
    return torch.cat([0.3 * torch.rand(300, 3), signal, signal[:, :1]], dim=1), targets / 300


def test_selection_finds_one_concept_for_each_class():
    activations, targets = planted()
    assert set(next(select_greedily(activations, torch.eye(7), targets, [3]))) == {3, 4, 5}


def test_a_near_twin_waits_until_nothing_else_is_left():
    activations, targets = planted()
    phrases = torch.eye(7)
    phrases[5] = 0.7 * phrases[4] + 0.714 * phrases[5]
    most, fewer = select_greedily(activations, phrases, targets, [7, 6])
    assert sorted(most) == list(range(7))
    assert len({4, 5} & set(fewer)) == 1


@given(st.integers(0, 1000), st.sets(st.integers(1, 25), min_size=1, max_size=3))
def test_a_count_gives_the_same_concepts_on_any_path(seed, counts):
    (activations, targets), counts = problem(seed, features=20), sorted(counts, reverse=True)
    path = select_greedily(activations, torch.eye(20), targets, counts)
    for count, chosen in zip(counts, path, strict=True):
        assert len(set(chosen)) == len(chosen) == min(count, 20)
        assert chosen == next(select_greedily(activations, torch.eye(20), targets, [count]))


def test_the_floor_is_a_quantile_of_the_reference_cosines_and_never_negative():
    reference = torch.tensor([[0.5, 0.1, 0.9, 0.3, 0.7]]).T
    space = ConceptSpace(DecoupledGCN(1), reference, 0.75)
    positions = space.place(Encoding(torch.tensor([[1.0], [-1.0], [0.0]])))
    assert positions.floors.tolist() == pytest.approx([0.7, 0, 0])
    assert positions.activations(reference)[0].tolist() == pytest.approx([0, 0, 0.2, 0, 0])
