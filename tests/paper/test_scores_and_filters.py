import numpy as np

from gcb.arrays import class_means
from gcb.concepts.phrases import Phrases
from gcb.paper.filters import distinct, names_a_class
from gcb.paper.scores import best_first, discriminative_scores

ACTIVATIONS = np.array([
    [0.9, 0.6, 0.0, 0.5],
    [0.7, 0.2, 0.2, 0.5],
    [0.1, 0.8, 0.3, 0.5],
    [0.3, 0.0, 0.9, 0.5],
])  # fmt: skip
MEANS = np.array([[0.8, 0.4, 0.1, 0.5], [0.1, 0.8, 0.3, 0.5], [0.3, 0.0, 0.9, 0.5]])
SCORES = np.array([[0.6, 0.0, -0.5, 0.0], [-0.45, 0.6, -0.2, 0.0], [-0.15, -0.6, 0.7, 0.0]])


def at_angles(**degrees):
    angles = np.deg2rad(list(degrees.values()))
    return Phrases(tuple(degrees), np.column_stack([np.cos(angles), np.sin(angles)]))


def test_equation_7_averages_each_class():
    np.testing.assert_allclose(class_means(ACTIVATIONS, np.array([0, 0, 1, 2]), 3), MEANS)


def test_equation_8_counts_classes_equally_whatever_their_size():
    np.testing.assert_allclose(discriminative_scores(MEANS), SCORES, atol=1e-9)


def test_equation_9_takes_the_top_of_every_class_in_turn():
    scores = np.array([[9.0, 8, 7, 0, 1], [0.3, 0, -1, 0.1, 0.2]])
    assert best_first(scores) == [0, 1, 4, 2, 3]


def test_a_phrase_close_to_a_class_names_it():
    candidates = at_angles(close=31, apart=32)  # cos 31.8° = 0.85
    assert names_a_class(candidates, at_angles(label=0)).tolist() == [True, False]


def test_a_repeat_is_judged_against_kept_phrases_only():
    candidates = at_angles(first=0, repeat=20, beyond=40, far=90)
    assert distinct(candidates, range(4), 4) == [0, 2, 3]
    assert distinct(candidates, [1, 0, 2, 3], 4) == [1, 3]
    assert distinct(candidates, range(4), 2) == [0, 2]
