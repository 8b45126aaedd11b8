from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score

from gcb.bottleneck.predictor import Predictor
from gcb.explain import measures

# Concepts 0 and 1 speak for class 0, concept 2 for class 1, which also wins by default.
WEIGHTS, BIAS = torch.tensor([[1.0, 0], [1, 0], [0, 1]]), torch.tensor([0, 0.5])
LINEAR = Predictor(((WEIGHTS, BIAS),))
AS_MLP = Predictor(((torch.eye(3), torch.zeros(3)), (WEIGHTS, BIAS)))
NODES = torch.tensor([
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


def test_overlap_and_stability():
    concepts = torch.tensor([[1.0, 0], [0.6, 0.8], [-1, 0]])
    assert measures.overlap(concepts) == pytest.approx(0.6)
    assert measures.stability(concepts, torch.tensor([[0.8, 0.6]])) == 2 / 3


@given(st.integers(0, 1000))
def test_keyword_alignment_is_average_precision_with_ties(seed):
    random = torch.Generator().manual_seed(seed)
    scores = torch.randn(30, 3, generator=random).relu()
    tagged = torch.rand(30, 3, generator=random) < 0.3
    tagged[0] = True
    expected = average_precision_score(tagged.numpy(), scores.numpy())
    assert measures.keyword_alignment(scores, tagged) == pytest.approx(expected)


def test_measure_respects_gates_and_does_not_depend_on_blocks(model, monkeypatch):
    fitted, positions = model.bottleneck, model.classified.embedded.positions
    whole = measures.measure(fitted, positions)
    assert min(whole.sufficiency, whole.supported) > 0.9
    shut = measures.measure(replace(fitted, gates=0 * fitted.gates), positions)
    assert shut == measures.Measures(1, 0, 0, 0, 0)
    monkeypatch.setattr("gcb.bottleneck.space.BLOCK", 7)
    assert vars(measures.measure(fitted, positions)) == pytest.approx(vars(whole))
