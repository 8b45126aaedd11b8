"""The solver, the teacher and the selection, on made-up numbers."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from gcb.bottleneck.predictor import Predictor
from gcb.training.calibration import calibrated
from gcb.training.examples import Examples
from gcb.training.linear import fit_linear
from gcb.training.selection import rank_greedily
from gcb.training.targets import Targets
from gcb.training.teacher import Teacher


def problem(seed, nodes=60, features=5, classes=3):
    random = np.random.default_rng(seed)
    inputs = random.standard_normal((nodes, features), "f").clip(min=0)
    targets = softmax(inputs @ random.standard_normal((features, classes), "f"), axis=1)
    targets *= random.random((nodes, 1), "f")
    return inputs, targets / targets.sum()


@given(st.integers(0, 1000))
def test_the_solver_reaches_the_minimum_that_scipy_finds(seed):
    inputs, targets = problem(seed)

    def loss(flat):
        weights, bias = flat[:15].reshape(5, 3), flat[15:]
        fit = -(targets * log_softmax(inputs @ weights + bias, axis=1)).sum()
        return fit + 0.001 * (weights**2).sum() / 2

    weights, bias = fit_linear(inputs, Targets(targets), 0.001).layers[0]
    assert loss(np.append(weights, bias).astype(float)) < minimize(loss, np.zeros(18)).fun + 2e-4


def test_activations_that_never_fire_leave_the_class_shares():
    inputs, targets = problem(0)
    fitted = fit_linear(0 * inputs, Targets(targets), 1e-6)
    assert softmax(fitted.logits(0 * inputs[0])) == pytest.approx(targets.sum(0), abs=2e-3)


def test_calibration_undoes_overconfidence():
    random = np.random.default_rng(0)
    logits = 2 * random.standard_normal((4000, 3), "f")
    labels = (logits + random.gumbel(size=logits.shape)).argmax(axis=1)
    bold = Predictor(((4 * np.eye(3, dtype="f"), np.zeros(3, "f")),))
    examples = Examples(np.arange(4000), labels[:0], labels, 3)
    assert calibrated(bold, logits, examples).layers[0][0][0, 0] == pytest.approx(1, abs=0.1)


def test_the_teacher_follows_the_class_mix_of_the_unlabelled_nodes():
    labels = np.array(([0] * 40 + [1] * 10) * 2 + [0] * 50 + [1] * 450)
    noise = np.random.default_rng(0).standard_normal((600, 8), "f")
    examples = Examples(np.arange(600), labels[:50], labels[50:100], 2)
    targets = Teacher.of(examples).targets(np.eye(8, dtype="f")[labels] + 0.2 * noise).hits
    assert (targets.argmax(axis=1) == labels).mean() > 0.97
    assert ((targets[:50] > 0).sum(axis=1) == 1).all()
    assert targets.sum(axis=0).tolist() == pytest.approx([0.25, 0.75], abs=0.05)  # √0.1 : √0.9


def planted():
    """Columns 0 to 2 are noise, 3 to 5 show one class each, and 6 copies 3."""
    random, targets = np.random.default_rng(0), np.tile(np.eye(3, dtype="f"), (100, 1))
    signal = targets * random.random((300, 3), "f")
    return np.hstack([0.3 * random.random((300, 3), "f"), signal, signal[:, :1]]), targets / 300


def ranked(activations, targets, count, twins=(), kept=0):
    repeats = np.eye(activations.shape[1], dtype=bool)
    repeats[np.ix_(twins, twins)] = True
    equal = np.ones(len(repeats), "f")
    return rank_greedily(
        activations, Targets(targets), count, preference=equal, repeats=repeats, kept=kept
    )


def test_selection_finds_one_concept_for_each_class():
    assert set(ranked(*planted(), 3)) in ({3, 4, 5}, {6, 4, 5})


def test_selection_starts_with_the_kept_concepts():
    assert ranked(*planted(), 3, kept=2)[:2] == [0, 1]


def test_a_near_twin_waits_until_better_ones_are_chosen():
    assert sorted(ranked(*planted(), 7, twins=[4, 5])) == list(range(7))
    assert len({4, 5} & set(ranked(*planted(), 3, twins=[4, 5]))) == 1


@given(st.integers(0, 1000), st.integers(1, 25))
def test_a_smaller_count_gives_the_first_of_a_larger_one(seed, count):
    activations, targets = problem(seed, features=20)
    chosen = ranked(activations, targets, count)
    assert len(set(chosen)) == len(chosen) == min(count, 20)
    assert chosen == ranked(activations, targets, 25)[:count]
