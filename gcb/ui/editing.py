"""What the pages that edit a model share: undo, notes, saving, and work done ahead."""

import threading
from dataclasses import dataclass

import streamlit as st

from gcb.errors import ModelError
from gcb.memo import kept_on_first_argument
from gcb.model import Model
from gcb.ui.open_model import OpenModel


@dataclass(frozen=True)
class Dialog:
    """A dialog whose content is drawn only when it is asked for."""

    macro: str  # of the page's template
    arguments: tuple[str, ...]
    number: int  # of the action that asked; the browser opens each number once


def ticked(form: dict[str, str], group: str) -> list[str]:
    """What follows "GROUP:" in the names of a form's ticked boxes."""
    return [key.removeprefix(f"{group}:") for key in form if key.startswith(f"{group}:")]


class DialogControls:
    """A base for a page's state. `dialogs` names the macros that a control may ask for."""

    dialogs: tuple[str, ...] = ()
    dialog: Dialog | None = None

    def on_ask(self, macro: str, *arguments: str) -> None:
        if macro in self.dialogs:
            self.dialog = Dialog(macro, arguments, st.session_state.seen)


class DraftControls(DialogControls):
    """A base for the state of a page that shows the strip of edits."""

    opened: OpenModel

    def on_note(self, action: str, form: dict[str, str]) -> None:
        if [edit.action for edit in self.opened.model.history[-1:]] != [action]:
            raise ModelError("The model was edited in another tab, so the note was not kept.")
        # On an unsaved edit the note is part of that edit; on a saved one it is a step of its own.
        model, note = self.opened.model, form["note"].strip()
        if note != model.history[-1].note:
            self.opened.keep(model.with_note(note), replacing_last=True)
        st.session_state.message = "The note is in the history."

    def on_undo(self) -> None:
        self._step(-1)

    def on_discard(self) -> None:
        self._step(-self.opened.unsaved_edits)

    def on_redo(self) -> None:
        self._step(1)

    def on_save(self, form: dict[str, str]) -> None:
        self.opened.save_as(form["name"])
        st.rerun()

    def on_strike(self, concept: str, phrase: str) -> None:
        self._keep(self.opened.model.remove_phrase(concept, phrase))

    def on_remove(self, concept: str) -> None:
        self._keep(self.opened.model.remove_concept(concept))

    def _add_phrase(self, concept: str, phrase: str) -> None:
        if (edited := self.opened.model.add_phrase(concept, phrase)) is self.opened.model:
            st.session_state.message = f"“{concept}” has that phrase already."
        self._keep(edited)

    def _keep(self, edited: Model) -> None:
        self.opened.keep(edited)
        self.dialog = None

    def _step(self, steps: int) -> None:
        self.opened.draft.move(steps)
        self.dialog = None


@kept_on_first_argument
def warming(saved: Model) -> threading.Thread:
    """Starts, once for all visitors, what edits and suggestions would wait for.

    It has a thread of its own, since the background queue may be busy with curves for minutes.
    """
    thread = threading.Thread(target=lambda: saved.fitter().warm(), daemon=True, name="gcb-warm")
    thread.start()
    return thread
