from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from gcb.bottleneck.predictor import Predictor
from gcb.explain.flip import smallest_flip

CONCEPTS, CLASSES = 7, 5


def winner(predictor, activations, off):
    return int(predictor.logits(activations * ~np.isin(range(CONCEPTS), off)).argmax())


@settings(max_examples=120)
@given(st.integers(0, 10**6), st.integers(0, CLASSES - 1))
def test_no_smaller_set_gives_the_class(seed, target):
    random = np.random.default_rng(seed)
    weights = random.standard_normal((CONCEPTS, CLASSES), "f")
    predictor = Predictor(((weights, 0.3 * random.standard_normal(CLASSES, "f")),))
    activations = (random.random(CONCEPTS, "f") - 0.1).clip(min=0)
    every_set = (off for size in range(CONCEPTS + 1) for off in combinations(range(CONCEPTS), size))
    smallest = next(
        (off for off in every_set if winner(predictor, activations, off) == target), None
    )
    found = smallest_flip(predictor, activations, target)
    if smallest is None:
        assert found is None
    else:
        assert (len(found), winner(predictor, activations, found)) == (len(smallest), target)


def test_applying_a_flip_gives_the_runner_up(model, paper_model):
    for each in (model, paper_model):
        flips = [e for e in map(each.explain, each.graph.ids) if e.flip is not None]
        assert flips
        for explanation in flips:
            after = each.explain(explanation.node, off=explanation.flip)
            assert after.prediction == explanation.runner_up
