import torch

from gcb.concepts.phrases import Phrases
from gcb.paper.filters import admissible, distinct, without_class_words
from gcb.paper.scores import best_first, class_means, discriminative_scores, soft_class_means

ACTIVATIONS = torch.tensor([
    [0.9, 0.6, 0.0, 0.5],
    [0.7, 0.2, 0.2, 0.5],
    [0.1, 0.8, 0.3, 0.5],
    [0.3, 0.0, 0.9, 0.5],
])  # fmt: skip
MEANS = torch.tensor([[0.8, 0.4, 0.1, 0.5], [0.1, 0.8, 0.3, 0.5], [0.3, 0.0, 0.9, 0.5]])
SCORES = torch.tensor([[0.6, 0.0, -0.5, 0.0], [-0.45, 0.6, -0.2, 0.0], [-0.15, -0.6, 0.7, 0.0]])


def at_angles(**degrees):
    angles = torch.tensor(list(degrees.values()), dtype=torch.float).deg2rad()
    return Phrases(tuple(degrees), torch.stack([angles.cos(), angles.sin()], dim=1))


def test_equation_7_averages_each_class():
    torch.testing.assert_close(class_means(ACTIVATIONS, torch.tensor([0, 0, 1, 2]), 3), MEANS)


def test_soft_labels_weigh_the_mean():
    means = soft_class_means(torch.tensor([[1.0], [4.0]]), torch.tensor([[1, 0], [0.5, 0.5]]))
    assert torch.allclose(means, torch.tensor([[2.0], [4.0]]))


def test_equation_8_counts_classes_equally_whatever_their_size():
    torch.testing.assert_close(discriminative_scores(MEANS), SCORES)


def test_equation_9_takes_the_top_of_every_class_in_turn():
    scores = torch.tensor([[9.0, 8, 7, 0, 1], [0.3, 0, -1, 0.1, 0.2]])
    assert best_first(scores) == [0, 1, 4, 2, 3]


def test_long_phrases_and_those_close_to_a_class_are_not_admissible():
    ten, eleven = "word " * 10, "word " * 11
    candidates = at_angles(close=31, apart=32, **{ten: 90, eleven: 90})  # cos 31.8° = 0.85
    assert admissible(candidates, at_angles(label=0)).names == ("apart", ten)


def test_a_repeat_is_judged_against_kept_phrases_only():
    candidates = at_angles(first=0, repeat=20, beyond=40, far=90)
    assert distinct(candidates, range(4), 4) == [0, 2, 3]
    assert distinct(candidates, [1, 0, 2, 3], 4) == [1, 3]
    assert distinct(candidates, range(4), 2) == [0, 2]


def test_a_class_name_is_no_concept_in_any_number_spelling_or_part():
    def named(*names):
        return Phrases(names, torch.zeros(len(names), 2))

    classes = named("Mystery and thriller", "Neural_Networks", "Sales, R&D")
    offered = named("mysteries", "Thrillers", "neural network", "murder mystery", "networks", "R&D")
    assert without_class_words(offered, classes).names == ("murder mystery", "networks")
