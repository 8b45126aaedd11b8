"""What the Concepts page has open, and what each control does to the visitor's draft."""

from dataclasses import dataclass, field
from math import isclose
from typing import Self

import streamlit as st

from gcb.bottleneck.link_weights import Direction, LinkKind
from gcb.concepts.facts import typed_fact
from gcb.errors import ConceptError, GCBError
from gcb.explain.profiles import Preview
from gcb.memo import kept_on_first_argument
from gcb.model import Model
from gcb.ui.editing import DraftControls, ticked, warming
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import open_page
from gcb.views.concept_list import MOST_UNFOLDED, ListedConcept

_FIRST_PHRASES, _MORE_PHRASES = 6, 50


def _first(model: Model) -> str:
    return model.concepts[model.classified.concepts_by_class[0]]


@kept_on_first_argument
def _preview(model: Model, phrase: str) -> Preview:
    return model.preview(phrase)


@kept_on_first_argument
def _suggestions(model: Model, concept: str) -> list[str]:
    try:
        return model.suggest_phrases(concept)
    except GCBError:  # the page is of use without them
        return []


@dataclass
class ConceptsState(DraftControls):
    """The list and the concept that one tab shows."""

    dialogs = ("rename", "merge", "split", "move")

    opened: OpenModel
    phrase: str  # shown in detail; it need not be in the model
    tab: str = "concepts"
    query: str = ""
    phrases_listed: int = _FIRST_PHRASES
    requests: int = 0  # to see a phrase; on a narrow screen, each scrolls to it
    _unfolded: dict[str, bool] = field(default_factory=dict)  # by class, where the visitor chose
    _is_sent_for: bool = False  # by another page
    _nudged: tuple[str, Model] | None = None

    @classmethod
    def resume(cls, opened: OpenModel) -> Self:
        state: Self = st.session_state.setdefault("concepts", cls(opened, _first(opened.model)))
        state.opened, state.query, state.dialog = opened, "", None
        state.requests, state._is_sent_for = int(state._is_sent_for), False
        return state

    @classmethod
    def open_at(cls, opened: OpenModel, concept: str) -> None:
        """Leave another page for this one, with the concept in sight."""
        state = cls.resume(opened)
        state.on_show(concept)
        state.tab, state._unfolded, state._is_sent_for = "concepts", {}, True
        open_page("Concepts", {"model": opened.name})

    @property
    def preview(self) -> Preview:
        """Of `phrase`. A removed concept cannot be previewed without the text encoder."""
        try:
            return self._previewed(self.phrase)
        except GCBError:
            self.phrase = _first(self.opened.model)
            return self._previewed(self.phrase)

    @property
    def column(self) -> str:
        """The one that the concept shown reads, or would; empty for the text."""
        fitted = self.opened.model.bottleneck
        known = (
            each for each in (*fitted.concepts, *fitted.candidates) if each.name == self.phrase
        )
        concept = next(known, None) or typed_fact(self.phrase, self.opened.model.graph)
        return concept.column if concept else ""

    @property
    def suggestions(self) -> list[str] | None:
        """Further phrases for the concept shown; None while they are being prepared."""
        model = self.opened.model
        if not model.bottleneck.quotes or self.phrase not in model.concepts:
            return []
        if not model.bottleneck.text_encoder.is_here:
            return []
        return None if warming(self.opened.saved).is_alive() else _suggestions(model, self.phrase)

    def unfolded(self, groups: dict[str, list[ListedConcept]]) -> set[str]:
        """The classes whose concepts are listed. A long list opens only that of `phrase`."""
        is_short = sum(map(len, groups.values())) <= MOST_UNFOLDED
        return {
            name
            for name, rows in groups.items()
            if self._unfolded.get(name, is_short or any(row.name == self.phrase for row in rows))
        }

    def on_tab(self, tab: str) -> None:
        self.tab = tab

    def on_search(self, query: str) -> None:
        self.tab, self.query, self._unfolded = "concepts", query.strip(), {}

    def on_unfold(self, name: str, is_wanted: bool) -> None:
        self._unfolded[name] = is_wanted

    def on_show(self, phrase: str) -> None:
        self.phrase = self._previewed(phrase).profile.phrase
        self.requests += 1
        self.phrases_listed, self.dialog = _FIRST_PHRASES, None

    def on_more_phrases(self) -> None:
        self.phrases_listed += _MORE_PHRASES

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

    def on_weigh(self, link_type: str, direction: Direction, form: dict[str, str]) -> None:
        model, percent = self.opened.model, float(form["percent"])
        if percent != round(100 * model.link_weights[LinkKind(link_type, direction)]):
            self._keep(model.set_link_weight(link_type, percent / 100, direction))

    def on_add(self, phrase: str) -> None:
        self._keep(self.opened.model.add_concept(phrase))
        self.phrase = self.opened.model.concepts[-1]

    def on_rename(self, concept: str, form: dict[str, str]) -> None:
        """Where a concept is its one phrase, or on request, the new name decides what it finds."""
        model = self.opened.model
        if model.bottleneck.quotes and "anew" not in form:
            self._keep(model.rename_concept(concept, form["name"]))
        elif model.bottleneck.quotes or form["name"].split() != concept.split():
            self._keep(model.reword_concept(concept, form["name"]))
        self.phrase = self.opened.model.concepts[model.classified.concept_index(concept)]

    def on_merge(self, concept: str, form: dict[str, str]) -> None:
        self._keep(self.opened.model.merge_concepts([concept, form["other"]], form["name"]))
        self.on_show(form["name"])

    def on_split(self, concept: str, form: dict[str, str]) -> None:
        if not (leaving := ticked(form, "phrase")):
            raise ConceptError("Tick the phrases that the new concept takes with it.")
        self._keep(self.opened.model.split_concept(concept, leaving, form["name"]))
        self.on_show(form["name"])

    def on_move(self, concept: str, phrase: str, form: dict[str, str]) -> None:
        self._keep(self.opened.model.move_phrase(concept, phrase, form["other"]))

    def on_add_phrase(self, concept: str, form: dict[str, str]) -> None:
        self._add_phrase(concept, form["phrase"])

    def on_accept(self, concept: str, phrase: str) -> None:
        self._add_phrase(concept, phrase)

    def on_resize(self, form: dict[str, str]) -> None:
        if (count := int(float(form["count"]))) != len(self.opened.model.concepts):
            self._keep(self.opened.model.resize(count))

    def on_go(self, node: str) -> None:
        query = {"model": self.opened.name, "node": node, "concept": self.phrase}
        open_page("Explore", query)

    def _step(self, steps: int) -> None:
        """Undoing a new name goes on showing the concept, under its old one."""
        before = self.opened.model.concepts
        super()._step(steps)
        now = self.opened.model.concepts
        if self.phrase in before and self.phrase not in now:
            self.phrase = next((name for name in now if name not in before), self.phrase)

    def _previewed(self, phrase: str) -> Preview:
        if phrase not in self.opened.model.concepts:
            warming(self.opened.saved).join()  # rather than do the same work beside it
        return _preview(self.opened.model, phrase)
