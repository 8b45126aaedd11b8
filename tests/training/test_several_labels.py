"""Models that give a node any number of classes."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import accuracy_score, f1_score

import gcb
from gcb.bottleneck.metrics import confusion, score
from gcb.bottleneck.predictor import Predictor, Thresholds
from gcb.errors import GraphError
from gcb.explain.overview import Selection, confusion_matrix
from gcb.graph.graph import Part, strata
from gcb.training.linear import fit_linear
from gcb.training.targets import Targets
from gcb.training.thresholds import with_thresholds
from tests.real_graphs import CLASSES, graph_of_sets

BOTH = "We saw black holes and spiral galaxies, then ate sourdough bread with tomato sauce."


@pytest.fixture(scope="module")
def model():
    return gcb.train(graph_of_sets())


@given(st.integers(0, 1000))
def test_scores_of_sets_are_those_of_scikit_learn(seed):
    true, said = np.random.default_rng(seed).random((2, 40, 5)) < 0.4
    found = score(true, said)
    assert found.f1 == pytest.approx(100 * f1_score(true, said, average="macro"))
    assert found.accuracy == pytest.approx(100 * accuracy_score(true, said))
    assert found.f1_interval[0] <= found.f1 <= found.f1_interval[1]


def test_a_confusion_is_a_class_lost_and_another_wrongly_given():
    true, said = np.array([[[1, 1, 0], [1, 0, 0]], [[1, 0, 1], [1, 1, 0]]], bool)
    assert confusion(true, said).tolist() == [[2, 0, 0], [0, 0, 1], [0, 0, 0]]


@given(st.integers(0, 1000))
def test_the_solver_reaches_the_minimum_for_independent_classes(seed):
    random = np.random.default_rng(seed)
    inputs, (hits, misses) = random.random((60, 4), "f"), random.random((2, 60, 3), "f") / 60

    def loss(flat):
        chances = expit(inputs @ flat[:12].reshape(4, 3) + flat[12:])
        fit = -(hits * np.log(chances) + misses * np.log1p(-chances)).sum()
        return fit + 0.001 * (flat[:12] ** 2).sum() / 2

    fitted = np.append(*fit_linear(inputs, Targets(hits, misses), 0.001).layers[0])
    assert loss(fitted.astype(float)) < minimize(loss, np.zeros(15)).fun + 2e-4


def test_calibration_undoes_overconfidence_and_a_hard_class_gets_a_lower_threshold():
    random = np.random.default_rng(0)
    inputs = random.exponential(size=(6000, 2)).astype("f")
    labels = random.random(inputs.shape) < expit(inputs * [4, 1] - [6, 4])
    bold = Predictor(((np.diag([8, 2]).astype("f"), np.array([-12, -8], "f")),))
    fitted = with_thresholds(bold, inputs, slice(None), labels)
    assert np.diag(fitted.layers[0][0]).tolist() == pytest.approx([4, 1], rel=0.15)
    assert fitted.thresholds.logits[1] < fitted.thresholds.logits[0] < 0


@given(st.lists(st.floats(-6, 6), min_size=3, max_size=3), st.floats(0.01, 1))
def test_the_confidences_of_all_possible_sets_sum_to_one(logits, emptiness):
    sets = np.array(list(np.ndindex(2, 2, 2)), "f")
    each = (Predictor((), Thresholds(9 - 18 * own, emptiness)) for own in sets)
    assert sum(p.confidence(np.array([logits], "f"))[0] for p in each) == pytest.approx(1, abs=1e-4)


def test_it_learns_single_classes_and_joins_them(model):
    assert model.classes == CLASSES
    assert model.scores["test"].f1 > 90
    assert set(model.thresholds) == set(CLASSES)
    assert model.explain(text=BOTH).prediction == "Astronomy; Cooking"


def test_each_class_has_its_own_quoted_reason(model):
    explanation = model.explain(text=BOTH)
    said = {each.name: each for each in explanation.verdict.classes}
    assert set(said) == {"Astronomy", "Cooking"}
    assert said["Astronomy"].reasons[0].quote in "black holes and spiral galaxies"
    assert said["Cooking"].reasons[0].quote in "sourdough bread with tomato sauce"
    assert explanation.runner_up == "Sport"
    absent = explanation.why("Sport")
    assert not absent.is_given
    assert absent.probability < absent.threshold
    assert absent.missing[0] in model.concepts
    assert str(absent).startswith("Not Sport")
    classes = explanation.to_dict()["classes"]
    assert [each["given"] for each in classes] == [True, True, False]


def test_switching_off_the_fewest_concepts_takes_one_class_away(model):
    off = model.explain(text=BOTH).toggling("Cooking")
    assert model.explain(text=BOTH, off=off).prediction == "Astronomy"
    assert "Cooking" in model.explain(text=BOTH, off=off[:-1]).prediction


def test_without_a_concept_no_class_is_given(model):
    explanation = model.explain(text="Hmm.")
    assert (explanation.prediction, explanation.reasons) == ("", [])
    assert str(explanation.verdict).startswith("No class is given")
    assert model.explain("n0", off=model.concepts).prediction == ""


def test_the_table_says_what_each_explanation_says(model):
    table = model.predict(reasons=True).head(25)
    for row in table.itertuples():
        explanation = model.explain(row.id)
        assert (row.prediction, row.reason) == (explanation.prediction, str(explanation.verdict))
        assert row.confidence == pytest.approx(explanation.confidence, abs=1e-4)


def test_test_labels_take_no_part(model):
    graph = model.graph
    sets = np.where((graph.split == Part.TEST)[:, None], ~graph.label_sets, graph.label_sets)
    changed = replace(graph, label_sets=sets, labels=strata(sets, graph.labels >= 0))
    assert gcb.train(changed).bottleneck.fingerprint == gcb.train(graph).bottleneck.fingerprint


@pytest.mark.parametrize("texts", [True, False])
def test_a_saved_model_predicts_and_explains_the_same(model, tmp_path, texts):
    kept, new = model if texts else model.without_texts(), graph_of_sets(30, seed=1)
    model.save(tmp_path / "sets.gcb", texts=texts)
    opened = gcb.load(tmp_path / "sets.gcb")
    assert opened.predict(new).equals(kept.predict(new))
    assert opened.explain(text=BOTH).why("Sport") == kept.explain(text=BOTH).why("Sport")
    assert not texts or opened.graph.fingerprint == model.graph.fingerprint


def test_edits_keep_the_thresholds_and_are_scored_on_sets(model):
    concept = model.explain(text=BOTH).why("Cooking").reasons[0].concept
    for edited in (
        model.remove_concept(concept),
        model.add_concept("fresh loaves"),
        model.resize(4),
    ):
        assert set(edited.thresholds) == set(CLASSES)
        assert edited.history[-1].after == pytest.approx(edited.scores["validation"].f1)


def test_new_rows_are_scored_however_their_labels_were_read(model):
    new = graph_of_sets(60, seed=1)
    names = [new.label(row) for row in range(len(new))]
    classes = tuple(sorted(set(names)))
    labels = np.array(list(map(classes.index, names)))
    combined = replace(new, label_sets=None, classes=classes, labels=labels)
    assert model.drift(new).scores == model.drift(combined).scores
    assert model.drift(new).scores.overall.f1 > 90


def test_a_comparison_lists_the_nodes_whose_set_changed(model):
    edited = model.set_gate(model.explain(text=BOTH).why("Cooking").reasons[0].concept, 0)
    differs = model.predict().prediction != edited.predict().prediction
    assert differs.any()
    assert sorted(model.compare(edited).changed_rows) == np.flatnonzero(differs).tolist()


def test_a_cell_of_the_confusion_matrix_selects_its_nodes(model):
    poor = model.resize(2)
    counts = confusion_matrix(poor.classified, ("train",))
    for (a, b), count in np.ndenumerate(counts):
        assert len(poor.select(Selection("train", CLASSES[a], CLASSES[b]))) == count


def test_all_labels_keeps_thresholds():
    whole = gcb.train(graph_of_sets(), all_labels=True)
    assert whole.explain(text=BOTH).prediction == "Astronomy; Cooking"


def test_the_papers_recipe_refuses_in_one_sentence():
    with pytest.raises(GraphError, match=r"^The paper's recipe gives each node one class[^.]*\.$"):
        gcb.train(graph_of_sets(), recipe="paper")
