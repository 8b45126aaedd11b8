import pytest

import gcb
from gcb.ui.drafts import Draft, move_files
from gcb.ui.sitting import Sitting


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("GCB_HOME", str(tmp_path))
    return tmp_path / "named.gcb"


def resumed(model, path):
    draft = Draft(model, path, "visitor")
    return draft, Sitting(draft)


def labels(model):
    return dict(model.labels()[["id", "label"]].to_numpy())


def test_an_answer_is_on_disk_before_any_refit_and_follows_a_renamed_model(named, path):
    resumed(named, path)[1].answer("n1", "cooking")
    move_files(path, renamed := path.with_name("renamed.gcb"))
    draft, sitting = resumed(named, renamed)
    assert (sitting.label_count, labels(draft.model)) == (1, {})
    sitting.finish()
    assert labels(resumed(named, renamed)[0].model) == {"n1": "Cooking"}


def test_a_sitting_is_one_edit_that_shrinks_as_answers_are_undone(named, path):
    draft, sitting = resumed(named, path)
    for node in ("n1", "n4"):
        sitting.answer(node, "Cooking")
        sitting.keep_up()
        sitting.finish()
    assert [edit.action for edit in draft.model.history] == ["Labelled 2 nodes"]
    for left in ({"n1": "Cooking"}, {}):
        sitting.take_back()
        sitting.finish()
        assert labels(draft.model) == left
    assert (draft.unsaved_edits, sitting.node) == (0, "n1")


def test_answers_and_edits_made_during_a_refit_are_all_kept(named, path):
    draft, sitting = resumed(named, path)
    sitting.answer("n1", "Cooking")
    sitting.keep_up()
    draft.add(draft.model.set_gate(named.concepts[0], 0.5))
    sitting.answer("n2", "Sport")
    sitting.finish()
    assert labels(draft.model) == {"n1": "Cooking", "n2": "Sport"}
    assert draft.model.gates[named.concepts[0]] == 0.5


def test_a_bad_answer_changes_nothing_and_a_stale_one_is_reported(named, path):
    draft, sitting = resumed(named, path)
    for node, label in (("n1", "Spots"), ("nowhere", "Sport")):
        with pytest.raises(gcb.GCBError):
            sitting.answer(node, label)
    assert (sitting.label_count, sitting.last_step) == (0, None)
    sitting.answer("n2", "Sport")
    draft.add(named.rename_class("Sport", "Games"))
    sitting.finish()
    assert "gone from the model" in draft.take_warning()


def test_a_dismissal_is_undone_in_its_turn(model, path):
    draft, sitting = resumed(model, path)
    sitting.dismiss("n1")
    sitting.answer("n4", "Sport")
    sitting.finish()
    sitting.take_back()
    assert sitting.is_dismissed("n1")
    sitting.take_back()
    assert draft.model is model
