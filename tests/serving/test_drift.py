"""Unfamiliar rows, what moved, and what needs no review."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

import gcb
from gcb.cli import main
from gcb.explain.drift import Drift
from gcb.explain.familiarity import _probe
from gcb.graph.graph import Part, strata
from tests.samples import write_graph
from tests.serving.rows import next_month, unlinked


@pytest.fixture(scope="module")
def drift(model):
    return model.drift(next_month(unseen=24))


def test_rows_of_an_unseen_class_are_unfamiliar(model, drift):
    values = model.predict(next_month(unseen=24), reasons=True)["unfamiliar"]
    assert roc_auc_score(drift.labels == 3, values) > 0.95
    np.testing.assert_allclose(drift.unfamiliar, values, atol=1e-5)
    assert drift.is_flagged[drift.labels == 3].all()
    assert drift.is_flagged[drift.labels != 3].mean() < 0.5


def test_with_several_labels_a_row_of_no_known_class_is_unfamiliar(graph):
    sets, rows = graph.members(np.arange(len(graph))), np.arange(0, len(graph), 4)
    sets[rows, graph.labels[rows] - 1] = True
    model = gcb.train(replace(graph, label_sets=sets, labels=strata(sets)), concepts=9)
    new = next_month(unseen=24)
    for each in (model, model.without_texts()):
        values = each.predict(new, reasons=True)["unfamiliar"]
        assert roc_auc_score(new.labels == 3, values) > 0.95


def test_a_class_of_few_nodes_gets_no_direction_that_would_be_their_vector():
    positions = np.random.default_rng(0).normal(size=(21, 8)).astype(np.float32)
    assert _probe(positions, np.repeat([0, 1, 2], [10, 10, 1])).shape == (9, 2)
    assert not _probe(positions[:4], np.arange(4)).any()


def test_test_nodes_do_not_shape_what_is_familiar(model):
    embedded, new = model.classified.embedded, next_month(unseen=4)
    alone = model.classified.with_bottleneck(replace(model.bottleneck, alpha=1.0))
    features = embedded.features.copy()
    features[model.graph.split == Part.TEST] = 0
    blinded = alone.with_graph(replace(embedded, features=features))
    one, other = (replace(model, classified=each).drift(new) for each in (alone, blinded))
    np.testing.assert_allclose(one.unfamiliar, other.unfamiliar, atol=1e-4)


def test_labelled_rows_are_scored_per_class(drift):
    found, names = drift.scores.classes, drift.new.graph.classes
    expected = precision_recall_fscore_support(
        drift.labels, drift.predictions.classes, zero_division=0
    )
    assert [found[name].recall for name in names] == pytest.approx(expected[1])
    assert [found[name].f1 for name in names] == pytest.approx(expected[2])
    assert (found["Law"].precision, found["Law"].nodes) == (None, 24)
    assert drift.labelled.unknown_classes == ["Law"]


def test_more_of_the_same_shows_no_drift(model):
    same = model.drift(next_month())
    assert (same.classes, same.concepts) == ([], [])
    assert [each.phrase for each in same.phrases if "later" not in each.phrase.lower()] == []


def test_a_class_that_takes_over_is_reported_with_its_concepts(model):
    new = next_month(per_class=40)
    moved = model.drift(new.subgraph(np.flatnonzero(new.labels == 1)))
    assert (moved.classes[0].name, moved.classes[0].now > 0.7) == ("Cooking", True)
    assert moved.concepts


def test_a_new_phrase_is_offered_and_can_become_a_concept(model, drift):
    phrases = {each.phrase: each for each in drift.phrases}
    assert (phrases["supreme court"].rows, phrases["supreme court"].share_before) == (24, 0)
    assert "supreme" not in phrases
    after = model.add_concept("supreme court").drift(next_month(unseen=24))
    assert "supreme court" not in [each.phrase for each in after.phrases]
    assert "supreme court" in [each.name for each in after.concepts]
    bare = model.without_texts().drift(next_month(unseen=24))
    assert "supreme court" in [each.phrase for each in bare.phrases]


def test_a_higher_precision_leaves_more_to_review(drift, monkeypatch):
    confidence = np.linspace(0.99, 0.4, 200, dtype=np.float32)
    is_right = (np.arange(200) < 100) | (np.arange(200) % 2 == 1)
    known = replace(drift.baseline, confidence=confidence, is_right=is_right)
    monkeypatch.setattr(Drift, "baseline", known)
    low, high, beyond = map(drift.triage, (0.7, 0.99, 0.999))
    assert (low.threshold, high.threshold) == (confidence[-1], confidence[99])
    assert low.handled >= high.handled > beyond.handled == 0
    assert not drift.is_handled(low.threshold)[drift.labels == 3].any()
    with pytest.raises(gcb.GCBError, match="between 0 and 1"):
        drift.triage(95)


def test_rows_without_their_links_are_told_so(model):
    spread = model.classified.with_bottleneck(replace(model.bottleneck, alpha=0.5))
    model = replace(model, classified=spread)
    assert model.drift(unlinked(next_month())).lacks_links
    assert not model.drift(next_month()).lacks_links


def test_the_command_reports_drift(model_file, tmp_path, capsys):
    command = ["drift", str(model_file), str(write_graph(next_month(unseen=24), tmp_path))]
    assert main([*command, "--precision", "90%"]) == 0
    report = capsys.readouterr().out
    assert all(words in report for words in ("supreme court", "90% right", "no class 'Law'"))
    assert main([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["scores"]["classes"]["Law"]["recall"] == 0
