import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from gcb.bottleneck.predictor import Predictor
from gcb.explain import measures

# Concepts 0 and 1 speak for class 0, concept 2 for class 1, which also wins by default.
WEIGHTS, BIAS = np.array([[1.0, 0], [1, 0], [0, 1]]), np.array([0, 0.5])
LINEAR = Predictor(((WEIGHTS, BIAS),))
AS_MLP = Predictor(((np.eye(3), np.zeros(3)), (WEIGHTS, BIAS)))
NODES = np.array([
    [0.4, 0.3, 0],  # class 0, and needs both concepts
    [2.0, 1.0, 0],  # class 0 by either concept
    [0.3, 0.3, 1],  # class 1 by its concept
    [0.1, 0.0, 0],  # class 1 by default
])  # fmt: skip


@pytest.mark.parametrize("predictor", [LINEAR, AS_MLP])
def test_worked_example(predictor):
    assert measures.sufficiency(predictor, NODES, strongest=1) == 3 / 4
    assert measures.sufficiency(predictor, NODES) == 1
    assert measures.necessity(predictor, NODES, strongest=1) == 2 / 4
    assert measures.support(predictor, NODES) == 3 / 4
    assert measures.sparsity(NODES) == 2


def test_overlap_is_the_highest_correlation():
    activations = np.random.default_rng(0).random((20, 3), "f") @ np.triu(np.ones((3, 3), "f"))
    assert measures.overlap(activations) == pytest.approx(
        np.triu(np.corrcoef(activations.T), 1).max()
    )


@given(st.integers(0, 1000))
def test_keyword_alignment_is_average_precision_with_ties(seed):
    random = np.random.default_rng(seed)
    scores = random.standard_normal((30, 3)).clip(min=0)
    tagged = random.random((30, 3)) < 0.3
    tagged[0] = True
    expected = average_precision_score(tagged, scores)
    assert measures.keyword_alignment(scores, tagged) == pytest.approx(expected)


def test_measures_respect_gates(model):
    assert min(model.measures.sufficiency, model.measures.supported) > 0.9
    for concept in model.concepts:
        model = model.set_gate(concept, 0)
    assert model.measures == measures.Measures(1, 0, 0, 0, 0)
