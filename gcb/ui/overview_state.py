"""The Overview page's filters, and what each control does to them."""

from dataclasses import dataclass, replace
from typing import Self

import streamlit as st

from gcb.bottleneck.metrics import Score
from gcb.concepts.concept import Concept
from gcb.experiments.known import BlackBoxScore
from gcb.explain.classes import telling_apart
from gcb.explain.overview import PARTS, Selection, scorecard, select
from gcb.explain.slices import slices
from gcb.graph.graph import Part, Rows
from gcb.ui import background
from gcb.ui.concepts_state import ConceptsState
from gcb.ui.editing import DialogControls
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import open_page

PAGE_SIZE = 12
_VALUES_SCORED = 8
_SPLITS = {name: (name,) for name in PARTS} | {
    "all but test": tuple(name for name in PARTS if name != "test"),
    "all": tuple(PARTS),
}


@dataclass
class OverviewState(DialogControls):
    """The nodes that one tab has selected, and the page of them that it shows."""

    dialogs = ("apart",)

    opened: OpenModel
    selection: Selection
    start: int = 0
    asked_to_compare: bool = False
    cell: str | None = None  # the last one clicked
    column: str | None = None  # that slices the page

    @classmethod
    def resume(cls, opened: OpenModel) -> Self:
        state: Self = st.session_state.setdefault("overview", cls(opened, _first_selection(opened)))
        state.opened = opened
        if state.selection.concept not in opened.model.concepts:
            state.selection = replace(state.selection, concept=None)
        if state.column not in (columns := opened.model.graph.columns):
            state.column, state.selection = (
                next(iter(columns), None),
                replace(state.selection, cell=None),
            )
        state.start, state.cell, state.dialog = 0, None, None
        return state

    @property
    def split(self) -> str:
        return next(name for name, splits in _SPLITS.items() if splits == self.selection.splits)

    @property
    def rows(self) -> Rows:
        return select(self.opened.model.classified, self.selection)

    @property
    def shown_parts(self) -> list[Part]:
        """Test scores must not steer editing."""
        scores = self.opened.model.classified.scores
        return [part for part in scores if part != Part.TEST or not self.opened.is_draft]

    @property
    def scores(self) -> dict[Part, Score]:
        """Of the `shown_parts` that have nodes in the slice."""
        classified, cell = self.opened.model.classified, self.selection.cell
        if cell is None:
            return {part: classified.scores[part] for part in self.shown_parts}
        cards = {p: scorecard(classified, (p.name.lower(),), cell) for p in self.shown_parts}
        return {part: card.overall for part, card in cards.items() if card}

    @property
    def values(self) -> list[str]:
        """Those of `column` that the page can be sliced by."""
        return [] if self.column is None else slices(self.opened.model.graph, self.column)

    @property
    def scores_by_value(self) -> dict[str, Score]:
        """Of the first `values` and the chosen one, where the split has labelled nodes."""
        if self.column is None:
            return {}
        classified, selection = self.opened.model.classified, self.selection
        values = [*self.values[:_VALUES_SCORED], *(selection.cell or ())[1:]]
        cards = {v: scorecard(classified, selection.splits, (self.column, v)) for v in values}
        return {value: card.overall for value, card in cards.items() if card}

    @property
    def pair(self) -> list[tuple[str, list[tuple[Concept, float]]]]:
        """The open dialog's two classes, each with the concepts that tell it from the other."""
        if self.dialog is None:
            return []
        classified, (first, second) = self.opened.model.classified, self.dialog.arguments
        concepts = classified.bottleneck.concepts
        sides = zip((first, second), telling_apart(classified, first, second), strict=True)
        return [(name, [(concepts[at], share) for at, share in side]) for name, side in sides]

    def black_boxes(self) -> tuple[list[BlackBoxScore], background.Job | None]:
        model = self.opened.model
        key = (model.classified.embedded.fingerprint, "black boxes")
        job, scores = background.find(key), model.results.black_boxes(model.classified).read()
        if scores is not None or not model.scores:
            return scores or [], None
        if self.asked_to_compare or len(model.graph) < background.LARGE_GRAPH:
            job = background.start(key, lambda: [model.black_boxes()])
        return [], job

    def on_filter(self, form: dict[str, str]) -> None:
        low, high = float(form["low"] or 0) / 100, float(form["high"] or 100) / 100
        self._select(
            Selection(
                splits=_SPLITS[form["split"]],
                label=form["label"] or None,
                prediction=form["prediction"] or None,
                confidence=(low, high),
                concept=form["concept"] or None,
                misclassified="misclassified" in form,
                changed_by_neighbours="changed" in form,
                cell=self.selection.cell,
            )
        )

    def on_cell(self, label: str, prediction: str) -> None:
        splits, cell = self.selection.splits, self.selection.cell
        self._select(Selection(splits, label, prediction, scored=True, cell=cell))
        self.cell = f"{label} {prediction}"

    def on_clear(self) -> None:
        first = _first_selection(self.opened)
        self._select(replace(first, misclassified=False, cell=self.selection.cell))

    def on_column(self, column: str) -> None:
        slices(self.opened.model.graph, column)  # refuses an unknown one
        self.column = column
        self._select(replace(self.selection, cell=None))

    def on_slice(self, column: str, choice: str) -> None:
        """`choice` is "=" and the value, which may be blank, or else empty for all nodes."""
        self._select(replace(self.selection, cell=(column, choice[1:]) if choice else None))
        self.column = column

    def on_turn(self, direction: int) -> None:
        if 0 <= (start := self.start + direction * PAGE_SIZE) < len(self.rows):
            self.start = start

    def on_go(self, node: str) -> None:
        self.opened.visitor.selections[self.opened.name] = self.selection
        open_page("Explore", {"model": self.opened.name, "node": node})

    def on_concept(self, concept: str) -> None:
        ConceptsState.open_at(self.opened, concept)

    def on_compare(self) -> None:
        self.asked_to_compare = True

    def on_retry(self) -> None:
        background.forget_failures()

    def _select(self, selection: Selection) -> None:
        select(self.opened.model.classified, selection)  # refuses unknown names before they stick
        self.selection, self.start, self.dialog = selection, 0, None


def _first_selection(opened: OpenModel) -> Selection:
    has_validation = "validation" in opened.model.scores
    return Selection(
        _SPLITS["validation" if has_validation else "all but test"], misclassified=True
    )
