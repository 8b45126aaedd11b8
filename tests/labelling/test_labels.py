from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gcb
from gcb.graph.graph import Part
from tests.labelling.simulation import accuracy, answers, labelled, unlabelled


def test_the_queue_is_repeatable_covers_every_class_and_ends(named, truth):
    first = named.to_label(8)
    assert first == named.to_label(8)
    assert set(answers(truth, first).values()) == set(truth.classes)
    assert not set(first) & set(named.to_label(8, skip=first))
    rest = named.with_labels(answers(truth, first)).to_label(10_000)
    assert sorted(first + rest) == sorted(truth.ids)
    assert named.to_label(0) == named.with_labels(answers(truth, truth.ids)).to_label(5) == []
    with pytest.raises(gcb.GCBError, match="whole number"):
        named.to_label(-1)


def test_blank_texts_and_copies_are_asked_about_last(truth):
    texts = [truth.texts[row % 12] if row % 10 else "" for row in range(len(truth))]
    graph = replace(unlabelled(truth), titles=[""] * len(truth), texts=texts)
    asked = gcb.train(graph, classes=truth.classes, concepts=9).to_label(9)
    del asked[4]  # drawn at random
    assert len({texts[truth.row(node)] for node in asked} - {""}) == 8


def test_labels_overrule_misleading_names(truth):
    swapped = replace(truth, classes=("Cooking", "Astronomy", "Sport"))
    model = gcb.train(unlabelled(truth), classes=swapped.classes, concepts=15)
    assert accuracy(model, swapped) < 0.5
    for _ in range(3):
        model = labelled(model, swapped, 15)
    assert accuracy(model, swapped) > 0.8


def test_labels_are_an_edit_that_keeps_concepts_phrases_and_gates(named, truth, tmp_path):
    before = named.add_concept("comets").set_gate(named.concepts[0], 0.5)
    after = before.with_labels(answers(truth, before.to_label(12)), note="first sitting")
    assert (after.phrases, after.gates) == (before.phrases, before.gates)
    assert (after.history[-1].action, after.history[-1].note) == (
        "Labelled 12 nodes",
        "first sitting",
    )
    assert before.labels().empty
    assert after.undo().labels().empty
    assert before.replay(after.history[-1]).classified.fingerprint == after.classified.fingerprint
    after.save(tmp_path / "after.gcb")
    loaded = gcb.load(tmp_path / "after.gcb")
    pd.testing.assert_frame_equal(loaded.labels(), after.labels())
    assert loaded.remove_concept("comets").graph.fingerprint == after.graph.fingerprint
    assert after.with_labels(answers(truth, after.labels().id)) is after


def test_a_given_label_is_changed_or_taken_away(model):
    train, test = (
        model.graph.ids[model.graph.labelled_rows(p)[0]] for p in (Part.TRAIN, Part.TEST)
    )
    changed = model.with_labels({train: "sport"})
    assert changed.labels().query("source == 'edited'").to_numpy().tolist() == [
        [train, "Sport", "edited", "train"]
    ]
    assert not changed.graph.class_meanings
    assert changed.notes == model.notes
    assert model.with_labels({train: None}).to_label(3) == [train]
    corrected = model.with_labels({test: None})
    assert (
        corrected.bottleneck.fingerprint
        == model.with_labels({test: "Sport"}).bottleneck.fingerprint
    )
    assert "held-out" in corrected.notes[-1]


def test_a_model_of_few_given_labels_says_so_and_goes_on_with_the_queue(truth):
    few = replace(truth, labels=np.where(np.arange(len(truth)) < 15, truth.labels, -1))
    model = gcb.train(few, concepts=15)
    assert not model.graph.class_meanings
    assert model.too_few_to_tell
    more = labelled(model, truth, 20)
    assert more.concepts == model.concepts
    assert len(more.labels().query("source == 'edited' and split == 'validation'")) == 4
    assert accuracy(more, truth) > 0.85


def test_the_history_scores_a_first_random_label_before_and_after(named, truth):
    edit = labelled(named, truth, 10).history[-1]
    assert None not in (edit.before, edit.after)


def test_a_model_of_all_labels_stays_as_sure_as_it_was(graph):
    model = gcb.train(graph, concepts=9, all_labels=True)
    changed = model.with_labels({"n1": "Sport"})
    assert changed.scores == {}
    sureness = [each.predict().confidence.mean() for each in (model, changed)]
    assert sureness[0] == pytest.approx(sureness[1], abs=0.03)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"n1": "Sport", "nowhere": "Sport"}, "no node with the id 'nowhere'"),
        ({"n1": "Spots"}, "no class 'Spots'"),
        ({"n1": "Sport", " n1": "Cooking"}, "two labels"),
        (["n1"], "a dict"),
    ],
)
def test_bad_labels_change_nothing(named, labels, message):
    with pytest.raises(gcb.GCBError, match=message):
        named.with_labels(labels)
    assert named.labels().empty


def test_the_papers_recipe_takes_no_labels(paper_model):
    for call in (paper_model.to_label, lambda: paper_model.with_labels({"n1": "Sport"})):
        with pytest.raises(gcb.GCBError, match="default recipe"):
            call()


def test_only_the_random_share_is_scored_on(named, truth):
    asked = named.to_label(30)
    at_once = named.with_labels(answers(truth, asked))
    scored = set(at_once.labels().query("split == 'validation'").id)
    assert scored == set(asked[4::5])
    assert at_once.scores["validation"].nodes == 6
    assert "too few to tell" in str(at_once.scores["validation"]).lower()
    assert "Too few to tell" in str(at_once.learning_curve)

    singly = named
    for _ in range(10):
        singly = labelled(singly, truth, 1)
    assert set(singly.labels().query("split == 'validation'").id) == set(asked[4:10:5])

    wrong = dict.fromkeys(scored, "Sport")
    assert np.array_equal(
        at_once.with_labels(wrong).predict().prediction, at_once.predict().prediction
    )


def test_the_learning_curve_ends_at_the_models_own_score(named, truth):
    model = labelled(named, truth, 210)
    curve = model.learning_curve
    assert [point.labels for point in curve.points] == [0, 21, 42, 84, 126, 168]
    assert curve.points[-1].score == model.scores["validation"]
    assert "From 84 to 168 labels" in str(curve)
