"""What the Concepts page has open, and what each control does to the visitor's draft."""

from dataclasses import dataclass
from math import isclose
from typing import Self

import streamlit as st

from gcb.errors import ModelError
from gcb.model import Model
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import open_page


@dataclass
class ConceptsState:
    """The list and the phrase that one tab shows."""

    opened: OpenModel
    phrase: str  # shown in detail; it need not be in the model
    tab: str = "concepts"
    requests: int = 0  # to see a phrase; on a narrow screen, each scrolls to it
    _nudged: tuple[str, Model] | None = None

    @classmethod
    def resume(cls, opened: OpenModel) -> Self:
        first = opened.model.concepts[opened.model.classified.concepts_by_class[0]]
        state: Self = st.session_state.setdefault("concepts", cls(opened, first))
        state.opened, state.requests = opened, 0
        return state

    def on_tab(self, tab: str) -> None:
        self.tab = tab

    def on_show(self, phrase: str) -> None:
        self.phrase = self.opened.model.preview(phrase).profile.phrase
        self.requests += 1

    def on_preview(self, form: dict[str, str]) -> None:
        self.on_show(form["phrase"])

    def on_gate(self, concept: str, gate: str) -> None:
        model = self.opened.model
        # Nudging one slider again and again is one edit.
        is_nudge = self._nudged == (concept, model)
        base = self.opened.draft.before_last if is_nudge else model
        is_same = isclose(base.gates.get(concept, -1), float(gate), abs_tol=1e-6)
        edited = base if is_same else base.set_gate(concept, float(gate))
        self.opened.keep(edited, replacing_last=is_nudge)
        self._nudged = None if self.opened.model is base else (concept, self.opened.model)
        self.phrase = concept

    def on_add(self, phrase: str) -> None:
        self.opened.keep(self.opened.model.add_concept(phrase))
        self.phrase = self.opened.model.concepts[-1]

    def on_remove(self, concept: str) -> None:
        self.opened.keep(self.opened.model.remove_concept(concept))

    def on_reword(self, concept: str, form: dict[str, str]) -> None:
        if form["phrase"].split() == concept.split():
            return
        place = self.opened.model.classified.concept_index(concept)
        self.opened.keep(self.opened.model.reword_concept(concept, form["phrase"]))
        self.phrase = self.opened.model.concepts[place]

    def on_resize(self, form: dict[str, str]) -> None:
        if (count := int(float(form["count"]))) != len(self.opened.model.concepts):
            self.opened.keep(self.opened.model.resize(count))

    def on_note(self, action: str, form: dict[str, str]) -> None:
        if [edit.action for edit in self.opened.model.history[-1:]] != [action]:
            raise ModelError("The model was edited in another tab, so the note was not kept.")
        # On an unsaved edit the note is part of that edit; on a saved one it is a step of its own.
        model, note = self.opened.model, form["note"].strip()
        if note != model.history[-1].note:
            self.opened.keep(model.with_note(note), replacing_last=True)
        st.session_state.message = "The note is in the history."

    def on_undo(self) -> None:
        self.opened.draft.move(-1)

    def on_discard(self) -> None:
        self.opened.draft.move(-self.opened.unsaved_edits)

    def on_redo(self) -> None:
        self.opened.draft.move(1)

    def on_save(self, form: dict[str, str]) -> None:
        self.opened.save_as(form["name"])
        st.rerun()

    def on_go(self, node: str) -> None:
        query = {"model": self.opened.name, "node": node, "concept": self.phrase}
        open_page("Explore", query)
