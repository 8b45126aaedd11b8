"""Several labels to a node, through the whole loop."""

import numpy as np
import pytest

import gcb
from gcb.errors import GraphError
from gcb.graph.graph import Part
from tests.labelling.simulation import several_topics


@pytest.fixture(scope="module")
def sets():
    return several_topics()


@pytest.fixture(scope="module")
def tagged(sets):
    return gcb.train(sets, concepts=15)


def label(model, node):
    return model.graph.label(model.graph.row(node))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["Sport", "astronomy"], "Astronomy; Sport"),
        ("Sport;Astronomy ; Sport", "Astronomy; Sport"),
        ({"Sport"}, "Sport"),
        ("Sport", "Sport"),
        ([], ""),
        ("", ""),
        (None, None),
    ],
)
def test_labels_are_given_as_lists_or_joined_and_can_be_replayed(tagged, given, expected, tmp_path):
    edited = tagged.with_labels({"n1": given})
    assert label(edited, "n1") == expected
    assert edited.with_labels({"n1": given}) is edited
    assert edited.labels().set_index("id").label.get("n1") == expected
    assert label(edited.undo(), "n1") == "Cooking"
    edited.save(tmp_path / "m.gcb")
    again = tagged.replay(gcb.load(tmp_path / "m.gcb").history[-1])
    assert again.classified.fingerprint == edited.classified.fingerprint


@pytest.mark.parametrize("given", [["Sport", "Cooking"], "Sport; Cooking", []])
def test_a_model_of_one_label_takes_exactly_one(model, given):
    with pytest.raises(GraphError, match="exactly one class"):
        model.with_labels({"n1": given})
    assert label(model.with_labels({"n1": ["Sport"]}), "n1") == "Sport"


def test_an_unknown_class_among_several_is_named(tagged):
    with pytest.raises(GraphError, match="no class 'Sprot'"):
        tagged.with_labels({"n1": "Cooking; Sprot"})


@pytest.mark.parametrize("seed", range(3))
def test_any_answers_are_kept_exactly_and_no_class_is_given_without_a_concept(tagged, seed):
    random, model, classes = np.random.default_rng(seed), tagged, np.array(tagged.classes)
    expected = {node: label(model, node) for node in model.graph.ids}
    for size in (5, 190, 20):
        nodes = random.choice(model.graph.ids, size, replace=False).tolist()
        given = {n: classes[random.random(3) < 0.4].tolist() for n in nodes[: size // 5]}
        model = model.with_labels(dict.fromkeys(nodes) | given)
        expected |= dict.fromkeys(nodes) | {n: "; ".join(names) for n, names in given.items()}
        assert {node: label(model, node) for node in expected} == expected
        predictor = model.bottleneck.predictor
        assert (predictor.thresholds.logits > predictor.layers[0][1]).all()
    assert np.array_equal(model.graph.split == Part.TEST, tagged.graph.split == Part.TEST)
