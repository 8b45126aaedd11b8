"""The work behind the Label page, without a browser."""

import secrets
import threading
import time

import pytest

from gcb.errors import GCBError
from gcb.model import Model
from gcb.ui.drafts import Draft
from gcb.ui.sitting import Sitting


@pytest.fixture
def start(model, model_file):
    """Makes a draft and its sitting from what is on disk, as a restarted server does."""
    saved, token = model.with_labels(dict.fromkeys(model.graph.ids[9:])), secrets.token_hex()
    return lambda: (draft := Draft(saved, model_file, token), Sitting(draft))


def caught_up(sitting):
    while sitting.is_working:
        sitting.keep_up()
        time.sleep(0.01)
    assert sitting.failure is None
    return sitting


def test_labelling_goes_on_while_a_class_is_added(start, monkeypatch):
    may_add, add_class = threading.Event(), Model.add_class
    monkeypatch.setattr(Model, "add_class", lambda *a, **k: may_add.wait(60) and add_class(*a, **k))
    draft, sitting = start()
    caught_up(sitting).add_class("Law", "courts")
    sitting.keep_up()
    with pytest.raises(GCBError, match="already has the class"):
        sitting.add_class("law", "")
    sitting.answer(node := sitting.node, "Sport")
    sitting.keep_up()
    assert sitting.node not in (node, None)
    assert sitting.coming_classes == start()[1].coming_classes == ["Law"]
    may_add.set()
    assert not caught_up(sitting).coming_classes
    assert [edit.call[0] for edit in draft.model.history[1:]] == ["add_class", "with_labels"]
    assert not start()[1].coming_classes


def test_a_class_that_no_longer_fits_is_named_and_holds_up_no_label(start):
    draft, sitting = start()
    sitting.add_class("Law", "")
    sitting.answer("n20", "Sport")
    draft.add(draft.model.rename_class("Cooking", "Law"))  # in another tab
    sitting.finish()
    assert "“Law” was not added" in draft.take_warning()
    assert draft.model.graph.label(20) == "Sport"


def test_quick_answers_share_a_refit(start, monkeypatch):
    draft, sitting = start()
    caught_up(sitting)
    monkeypatch.setattr("gcb.ui.sitting._LULL_SECONDS", 3600)
    refits, with_labels = [], Model.with_labels
    monkeypatch.setattr(Model, "with_labels", lambda *a: refits.append(a[1]) or with_labels(*a))
    for _ in range(10):
        sitting.answer(sitting.node, "Sport")
        sitting.keep_up()
    sitting.finish()
    assert (list(map(len, refits)), draft.unsaved_edits) == ([10], 1)


def test_skipping_a_whole_queue_brings_another(start):
    sitting = caught_up(start()[1])
    while sitting.node:
        sitting.skip(sitting.node)
    assert caught_up(sitting).node is not None
