import errno
import os
import time

import pytest
from playwright.sync_api import expect

from benchmarks import GCB
from benchmarks.serving import serving
from gcb.model import load
from gcb.ui import visitor_files
from gcb.ui.drafts import Draft, move_files
from tests.ui.actions import button


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("GCB_HOME", str(tmp_path))
    return tmp_path / "topics.gcb"


def edited_draft(model, path):
    draft = Draft(model, path, "visitor")
    draft.add(draft.model.set_gate(model.concepts[0], 0.5, note="too loud"))
    draft.add(draft.model.remove_concept(model.concepts[1]))
    return draft


def actions(model):
    return [(edit.action, edit.note) for edit in model.history]


def test_edits_notes_and_redo_outlive_a_read_only_server(open_page, model_file, path):
    command = [*GCB, "app", model_file, "--public-host", "gcb.example"]
    with serving(command) as first:
        page = open_page(f"{first.address}/concepts")
        page.get_by_label("Gate of").first.fill("0.5")
        page.get_by_label("Note on this edit").fill("too loud")
        button(page, "Keep note").click()
        button(page, "Remove").click()
        expect(button(page, "History (2)")).to_be_visible()
        button(page, "Undo", exact=True).click()
        expect(button(page, "History (1)")).to_be_visible()
        page.goto("about:blank")
    with serving(command) as second:
        page.goto(f"{second.address}/concepts")
        expect(page.get_by_label("Note on this edit")).to_have_value("too loud")
        button(page, "Redo").click()
        expect(page.locator(".said strong")).to_contain_text("Removed")


def test_a_draft_is_for_one_visitor_and_one_file(model, path):
    draft = edited_draft(model, path)
    resumed = Draft(model, path, "visitor")
    assert actions(resumed.model) == actions(draft.model)
    assert resumed.model.predict().equals(draft.model.predict())
    assert resumed.take_warning() is None
    assert not Draft(model, path, "stranger").unsaved_edits
    elsewhere = path.parent / "other" / path.name
    assert not Draft(model, elsewhere, "visitor").unsaved_edits
    move_files(path, elsewhere)
    assert Draft(model, elsewhere, "visitor").unsaved_edits == 2
    move_files(elsewhere, None)
    assert not list((path.parent / "drafts").iterdir())


def test_a_note_on_a_saved_edit_is_kept_and_can_be_undone(model, path):
    model.set_gate(model.concepts[0], 0.5, note="old").save(path)
    saved = load(path)
    Draft(saved, path, "visitor").add(saved.with_note("new"), replacing_last=True)
    draft = Draft(saved, path, "visitor")
    assert (draft.unsaved_edits, draft.model.history[-1].note) == (1, "new")
    draft.move(-1)
    assert draft.model.history[-1].note == "old"


def test_edits_move_to_a_replaced_file_and_those_that_cannot_are_named(model, path):
    draft = edited_draft(model, path)
    draft.follow(model.set_gate(model.concepts[2], 0.2))
    assert (draft.unsaved_edits, len(draft.model.history)) == (2, 3)
    assert "was replaced" in draft.take_warning()

    resumed = Draft(model.remove_concept(model.concepts[0]), path, "visitor")
    assert resumed.unsaved_edits == 1
    assert f"Left out: Set the gate of “{model.concepts[0]}”" in resumed.take_warning()


def test_drafts_expire_and_a_damaged_one_stops_nothing(model, path):
    edited_draft(model, path)
    (file,) = (path.parent / "drafts").iterdir()
    file.write_text("[{")
    assert "could not be read" in Draft(model, path, "visitor").take_warning()
    edited_draft(model, path)
    long_ago = time.time() - (visitor_files.EXPIRY_DAYS + 1) * 86_400
    os.utime(file, (long_ago, long_ago))
    assert not Draft(model, path, "visitor").unsaved_edits
    assert not file.exists()


def test_editing_goes_on_when_the_disk_is_full(model, path, monkeypatch):
    def fail(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail)
        draft = edited_draft(model, path)
    assert draft.unsaved_edits == 2
    assert "No space left" in draft.take_warning()
    draft.move(-1)
    assert Draft(model, path, "visitor").undone_edits == 1


def test_new_visitors_cannot_crowd_out_a_stored_draft(model, path, monkeypatch):
    monkeypatch.setattr(visitor_files, "_MOST_FILES", 1)
    edited_draft(model, path)
    late = Draft(model, path, "late")
    late.add(model.set_gate(model.concepts[0], 0))
    assert "cannot store" in late.take_warning()
    assert Draft(model, path, "visitor").unsaved_edits == 2
