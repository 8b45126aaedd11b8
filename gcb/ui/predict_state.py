"""The new rows that a visitor has given, and what each control of the Predict page does."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from gcb import progress
from gcb.bottleneck.new_nodes import NewNodes, with_new_nodes
from gcb.errors import GCBError
from gcb.explain import bulk
from gcb.explain.drift import LISTINGS, PRECISION, Drift, Triage
from gcb.explain.scenario import Scenario
from gcb.explain.verdict import Verdict
from gcb.graph.graph import Graph, Rows
from gcb.model import Model
from gcb.ui.editing import warming
from gcb.ui.explore_state import ExploreState, ViewAddress
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import open_page

if TYPE_CHECKING:
    import pandas as pd

PAGE_SIZE = 20
PRECISIONS = (0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)
_KEY = "new_rows"


@dataclass(eq=False)
class NewRows:
    """Rows, and where the visitor is in them. It outlives edits, and visits to other pages."""

    graph: Graph
    tab: str = "changes"  # or "rows", or "row"
    precision: float = PRECISION
    kind: str = "all"
    words: str = ""
    start: int = 0
    place: ViewAddress | None = None
    notes: tuple[str, ...] = ()
    _drift: Drift | None = None

    def under(self, model: Model) -> Drift:
        """Worked out again when the model is another, or has been edited."""
        if self._drift is not None and self._drift.new.home is model.classified:
            return self._drift
        earlier, features = self._drift and self._drift.new, None
        if earlier and earlier.bottleneck.text_encoder == model.bottleneck.text_encoder:
            features = earlier.embedded.features[: earlier.count]
        with progress.reporting_to(notes := progress.Notes()):
            self._drift = Drift(with_new_nodes(model.classified, self.graph, features))
        self.notes = tuple(notes.said)
        return self._drift


def kept_rows() -> NewRows | None:
    """Those of this browser tab."""
    rows: NewRows | None = st.session_state.get(_KEY)
    return rows


def keep_rows(graph: Graph, model: Model) -> None:
    """In place of any earlier ones, once the model has proved able to read them."""
    rows = NewRows(graph)
    rows.under(model)
    st.session_state[_KEY] = rows


class PredictState(ExploreState):
    """A new row takes the same controls as a stored node does on Explore."""

    def __init__(self, opened: OpenModel, rows: NewRows) -> None:
        super().__init__(opened, ViewAddress(Scenario(rows.graph.ids[0])))
        self.rows = rows
        try:
            super()._move(rows.place or self.place)
        except GCBError:  # a stored neighbour that this model does not have
            rows.place = None

    @property
    def drift(self) -> Drift:
        return self.rows.under(self.opened.model)

    @property
    def classified(self) -> NewNodes:
        return self.drift.new

    @property
    def triage(self) -> Triage:
        return self.drift.triage(self.rows.precision)

    @property
    def listed(self) -> Rows:
        """The rows that pass the filters."""
        return self.drift.listing(self.triage, self.rows.kind, self.rows.words)

    def page_of(self, listed: Rows) -> Iterator[tuple[int, Verdict]]:
        """The rows on the current page, each with its sentence."""
        if self.rows.start >= len(listed):  # an edit has shortened the list
            self.rows.start = 0
        shown = listed[self.rows.start : self.rows.start + PAGE_SIZE]
        return zip(shown.tolist(), bulk.verdicts(self.classified, shown), strict=True)

    def table(self) -> "pd.DataFrame":
        """Every row with its reason, and whether it needs review at the chosen precision."""
        frame = bulk.prediction_frame(self.classified, reasons=True)
        return frame.assign(review=~self.drift.is_handled(self.triage.threshold))

    def on_tab(self, tab: str) -> None:
        self.rows.tab = tab if tab == "rows" else "changes"

    def on_precision(self, precision: str) -> None:
        if float(precision) in PRECISIONS:
            self.rows.precision = float(precision)

    def on_list(self, kind: str, words: str = "") -> None:
        rows = self.rows
        rows.tab, rows.words, rows.start = "rows", words.strip(), 0
        rows.kind = kind if kind in LISTINGS else "all"

    def on_filter(self, form: dict[str, str]) -> None:
        self.on_list(form["kind"], form["words"])

    def on_turn(self, direction: int) -> None:
        if 0 <= (start := self.rows.start + direction * PAGE_SIZE) < len(self.listed):
            self.rows.start = start

    def on_adopt(self, phrase: str) -> None:
        """Make a new phrase a concept."""
        if self.opened.saved.has_texts:
            warming(self.opened.saved).join()
        self._keep(self.opened.model.add_concept(phrase))
        st.session_state.message = (
            f"“{phrase}” is now a concept. It can sway predictions only as far as labelled nodes "
            "use it, so save this model, and keep its concepts when you train on the new rows."
        )

    def on_open_concept(self, concept: str) -> None:
        _ = self.opened.model.graph  # a model without texts says so here, not on the next page
        super().on_open_concept(concept)

    def on_go(self, node: str) -> None:
        if node in self.rows.graph.row_of:
            super().on_go(node)
            return
        # Only its surroundings near the new rows are here, so a stored node opens on Explore.
        stored = node if node in self.opened.model.graph.row_of else node.rpartition(" ")[0]
        open_page("Explore", {"model": self.opened.name, "node": stored})

    @property
    def step(self) -> tuple[int, int]:
        listed, row = self.listed, self.classified.graph.row(self.place.scenario.node)
        return int(np.flatnonzero(listed == row).sum() + (row in listed)), len(listed)

    def on_step(self, direction: int) -> None:
        at, count = self.step
        if count:
            row = self.listed[np.clip(at - 1 + direction, 0, count - 1)]
            self.on_go(self.classified.graph.ids[row])

    def _move(self, place: ViewAddress) -> None:
        super()._move(place)
        self.rows.place, self.rows.tab = self.place, "row"
