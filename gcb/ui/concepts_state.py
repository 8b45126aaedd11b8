"""What the Concepts page has open, and what each control does to the visitor's draft."""

from dataclasses import dataclass
from typing import Self

import streamlit as st

from gcb.errors import ModelError
from gcb.model import Model
from gcb.ui.desk import Desk
from gcb.ui.shell import open_page


@dataclass
class Editor:
    desk: Desk
    phrase: str  # shown in detail; it need not be in the model
    tab: str = "concepts"
    _nudged: tuple[str, Model] | None = None

    @classmethod
    def resume(cls, desk: Desk) -> Self:
        first = desk.model.concepts[desk.model.classifier.concepts_by_class[0]]
        editor: Self = st.session_state.setdefault("concepts", cls(desk, first))
        editor.desk = desk
        return editor

    def on_tab(self, tab: str) -> None:
        self.tab = tab

    def on_show(self, phrase: str) -> None:
        self.phrase = self.desk.model.preview(phrase).profile.phrase

    def on_preview(self, form: dict[str, str]) -> None:
        self.on_show(form["phrase"])

    def on_gate(self, concept: str, gate: str) -> None:
        model = self.desk.model
        # Nudging one slider again and again is one edit.
        base = model.undo() if self._nudged == (concept, model) else model
        self.desk.keep(base.set_gate(concept, float(gate)))
        self._nudged = concept, self.desk.model
        self.phrase = concept

    def on_add(self, phrase: str) -> None:
        self.desk.keep(self.desk.model.add_concept(phrase))
        self.phrase = self.desk.model.concepts[-1]

    def on_remove(self, concept: str) -> None:
        self.desk.keep(self.desk.model.remove_concept(concept))

    def on_reword(self, concept: str, form: dict[str, str]) -> None:
        place = self.desk.model.classifier.concept_index(concept)
        self.desk.keep(self.desk.model.reword_concept(concept, form["phrase"]))
        self.phrase = self.desk.model.concepts[place]

    def on_resize(self, form: dict[str, str]) -> None:
        self.desk.keep(self.desk.model.resize(int(form["count"])))

    def on_note(self, action: str, form: dict[str, str]) -> None:
        if [edit.action for edit in self.desk.model.history[-1:]] != [action]:
            raise ModelError("The model was edited in another tab, so the note was not kept.")
        self.desk.keep(self.desk.model.with_note(form["note"].strip()))
        st.session_state.message = "The note is in the history."

    def on_undo(self) -> None:
        self.desk.keep(self.desk.model.undo())

    def on_discard(self) -> None:
        self.desk.discard()

    def on_redo(self) -> None:
        self.desk.keep(self.desk.model.redo())

    def on_save(self, form: dict[str, str]) -> None:
        self.desk.save_as(form["name"])
        st.rerun()

    def on_go(self, node: str) -> None:
        query = {"model": self.desk.name, "node": node, "concept": self.phrase}
        open_page("Explore", query)
