"""What the Explore page shows, as held in its address, and what each control does to it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import streamlit as st

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.concepts.concept import tidy_phrase
from gcb.errors import GCBError, GraphError
from gcb.explain.explanation import Explanation
from gcb.explain.overview import select
from gcb.explain.scenario import Scenario
from gcb.graph.graph import Rows
from gcb.ui.concepts_state import ConceptsState
from gcb.ui.editing import DraftControls, ticked, warming
from gcb.ui.long_links import Query, expanded, shortened
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import address
from gcb.views.explanation_view import ExplanationView

_ABOUT_THE_NODE = (
    "select", "toggle", "hold", "leave_out", "why_not", "about", "flip", "reset", "edit_text",
)  # fmt: skip


@dataclass(frozen=True)
class ViewAddress:
    """What a link to Explore holds: a scenario, the selected concept and the chosen classes."""

    scenario: Scenario
    concept: str | None = None
    rival: str | None = None
    about: str | None = None  # of several labels, the class whose concepts are listed

    @classmethod
    def from_query(cls, query: Query) -> Self:
        def one(key: str) -> str | None:
            return query[key][-1] if key in query else None

        pairs = (setting.rpartition("=") for setting in query.get("set", ()))
        try:
            held = tuple((name, float(value)) for name, _, value in pairs)
        except ValueError:
            raise GCBError("This link sets a concept to something that is not a number.") from None
        off, without, links = (tuple(query.get(key, ())) for key in ("off", "without", "link"))
        scenario = Scenario(one("node"), off, held, without, one("text"), links)
        return cls(scenario, one("concept"), one("why_not"), one("class"))

    def to_query(self, model: str) -> Query:
        scenario = self.scenario
        single = {
            "model": model,
            "node": scenario.node,
            "concept": self.concept,
            "why_not": self.rival,
            "class": self.about,
            "text": scenario.text,
        }
        several = {
            "off": scenario.off,
            "set": [f"{name}={value:g}" for name, value in scenario.activations],
            "without": scenario.without,
            "link": scenario.links,
        }
        query = {key: [value] for key, value in single.items() if value is not None}
        return query | {key: list(values) for key, values in several.items() if values}

    def within(self, opened: OpenModel) -> Self:
        """Without the concepts and classes that the model lacks, as after an edit."""
        concepts, scenario = opened.model.concepts, self.scenario
        off = tuple(name for name in scenario.off if name in concepts)
        held = tuple(pair for pair in scenario.activations if pair[0] in concepts)
        return type(self)(
            replace(scenario, off=off, activations=held),
            self.concept if self.concept in concepts else None,
            self.rival if self.rival in opened.model.classes else None,
            self.about if self.about in opened.model.classes else None,
        )


class ExploreState(DraftControls):
    """The node that one tab shows, and what is typed in its search box."""

    dialogs = ("neighbour_texts", "absent", "add_words", "history", "relabel")

    def __init__(self, opened: OpenModel, place: ViewAddress) -> None:
        self.opened, self.place = opened, place.within(opened)
        self.query, self.lists_all = "", False
        self._linked = self.place
        self.link = shortened(self.place.to_query(opened.name))  # None if it can have none

    @classmethod
    def resume(cls, opened: OpenModel) -> Self:
        """From the address if it was changed from outside, or else where the visitor was."""
        asked = address()
        place, written = st.session_state.get("explore", (None, None))
        first = opened.saved.cases[0].node if opened.saved.cases else opened.model.graph.ids[0]
        try:
            if asked != written and asked.keys() & {"node", "text", "view"}:
                place = ViewAddress.from_query(expanded(asked))
            state = cls(opened, place or ViewAddress(Scenario(first)))
            _ = state.view
        except GCBError as error:
            st.session_state.message = f"{error} Another node is shown instead."
            return cls(opened, ViewAddress(Scenario(first)))
        return state

    def remember(self) -> None:
        """A change of place is a step in the browser's history; arriving is not."""
        self.place = self.place.within(self.opened)  # an edit may have taken a concept away
        if self.place != self._linked:
            self._linked, self.link = self.place, shortened(self.place.to_query(self.opened.name))
            st.query_params.from_dict(self.link or {"model": [self.opened.name]})
        st.session_state.explore = self.place, self.link

    def still_applies(self, action: str, node: str) -> bool:
        """A control that was used on one node must not act on the next."""
        return action not in _ABOUT_THE_NODE or node == self.view.explanation.node

    @property
    def classified(self) -> ClassifiedGraph:
        """The graph whose nodes are shown."""
        return self.opened.model.classified

    @property
    def view(self) -> ExplanationView:
        place = self.place.within(self.opened)
        explanation = Explanation(self.classified, place.scenario)
        return ExplanationView(
            explanation, place.concept, place.rival, True, self.lists_all, place.about
        )

    @property
    def step(self) -> tuple[int, int] | None:
        """The node's place in the selection, from 1 (0 if outside), and the selection's size."""
        rows = self._selected()
        if not len(rows):
            return None
        row = self.opened.model.graph.row_of.get(self.place.scenario.node or "", -1)
        return int(np.flatnonzero(rows == row).sum() + (row in rows)), len(rows)

    def on_go(self, node: str) -> None:
        self._move(ViewAddress(Scenario(node)))

    def on_relabel(self, node: str, form: dict[str, str]) -> None:
        """A menu gives one class, and check boxes several. An empty "label" takes it away."""
        label = (form["label"] or None) if "label" in form else ticked(form, "class")
        self._keep(self.opened.model.with_labels({node: label}))

    def on_search(self, query: str) -> None:
        self.query = query.strip()

    def on_find(self, form: dict[str, str]) -> None:
        if found := self.opened.model.search(form["query"], 1):
            self.on_go(found[0])
        else:
            self.on_search(form["query"])

    def on_step(self, direction: int) -> None:
        if (step := self.step) is not None:
            row = self._selected()[np.clip(step[0] - 1 + direction, 0, step[1] - 1)]
            self.on_go(self.opened.model.graph.ids[row])

    def on_stop_stepping(self) -> None:
        self.opened.visitor.selections.pop(self.opened.name, None)

    def on_select(self, concept: str) -> None:
        if concept == self.place.concept:
            self._move(replace(self.place, concept=None))
        else:
            self._move(replace(self.place, concept=concept, about=self.view.citing(concept)))

    def on_about(self, name: str) -> None:
        self._move(replace(self.place, about=name, concept=None))

    def on_toggle(self, concept: str) -> None:
        self._change(replace(self.place.scenario, off=_toggled(self.place.scenario.off, concept)))

    def on_hold(self, concept: str, value: str) -> None:
        scenario = self.place.scenario
        held = dict(scenario.activations) | {concept: float(value)}
        off = tuple(name for name in scenario.off if name != concept)
        self._change(replace(scenario, off=off, activations=tuple(held.items())))

    def on_leave_out(self, node: str) -> None:
        scenario = self.place.scenario
        self._change(replace(scenario, without=_toggled(scenario.without, node)))

    def on_why_not(self, rival: str) -> None:
        self._move(replace(self.place, rival=rival))

    def on_flip(self, *concepts: str) -> None:
        scenario = self.place.scenario
        self._change(replace(scenario, off=tuple(dict.fromkeys([*scenario.off, *concepts]))))

    def on_reset(self) -> None:
        self._change(self.place.scenario.plain())

    def on_edit_text(self, form: dict[str, str]) -> None:
        self._change(replace(self.place.scenario, text=form["text"]))

    def on_new_node(self, form: dict[str, str]) -> None:
        if not form["text"].strip():
            raise GraphError("A new node needs some text.")
        known, links = self.opened.model.graph.row_of, []
        for line in map(str.strip, form["links"].splitlines()):
            # An id may hold a comma; any other comma separates ids.
            links += [line] if line in known else [node.strip() for node in line.split(",")]
        scenario = Scenario(None, text=form["text"], links=tuple(filter(None, links)))
        self._move(ViewAddress(scenario))

    def on_list_all(self) -> None:
        self.lists_all = not self.lists_all

    def on_pick_words(self, words: str) -> None:
        warming(self.opened.saved)
        self.on_ask("add_words", " ".join(words.split()))

    def on_add_words(self, form: dict[str, str]) -> None:
        """To the form's concept, or as a new one."""
        phrase, concept = tidy_phrase(form["phrase"]), form["concept"]
        if concept:
            self._add_phrase(concept, phrase)
        else:
            warming(self.opened.saved).join()
            self._keep(self.opened.model.add_concept(phrase))
            concept = self.opened.model.concepts[-1]
        self._move(replace(self.place, concept=concept))
        now = self.view.measured
        if not now.trace.uses(now.classified.concept_index(concept), row=now.focus.row):
            st.session_state.message = (
                f"“{phrase}” now belongs to “{concept}”, but does not count in this text: it is "
                "absent, denied, or used only in passing."
            )

    def on_open_concept(self, concept: str) -> None:
        ConceptsState.open_at(self.opened, concept)

    def _selected(self) -> Rows:
        model, selection = self.opened.model, self.opened.visitor.selections.get(self.opened.name)
        if selection is None or selection.concept not in (None, *model.concepts):
            return np.empty(0, np.int64)
        return select(model.classified, selection)

    def _change(self, scenario: Scenario) -> None:
        self._move(replace(self.place, scenario=scenario))

    def _move(self, place: ViewAddress) -> None:
        place = place.within(self.opened)
        Explanation(self.classified, place.scenario)  # refuses before it can stick
        self.place, self.query, self.dialog = place, "", None


def _toggled(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name) if name in names else (*names, name)
