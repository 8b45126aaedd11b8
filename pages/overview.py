"""Overview: scores, confusions, and the nodes behind them."""

import streamlit as st

from gcb.explain import overview
from gcb.explain.classes import most_confused_pair
from gcb.graph.graph import Part
from gcb.ui.downloads import table_button
from gcb.ui.open_model import OpenModel
from gcb.ui.overview_state import PAGE_SIZE, OverviewState
from gcb.ui.surface import Surface, guarded
from gcb.views.charts import coverage_figure
from gcb.views.concept_list import some_phrases
from gcb.views.templates import macros

_LARGEST_MATRIX = 45  # classes; beyond it, the commonest confusions are listed


def render(opened: OpenModel) -> None:
    state = OverviewState.resume(opened)
    with st.container(key="downloads"):
        table_button(
            "Download the listed nodes",
            "nodes",
            opened,
            lambda: opened.model.select(state.selection),
        )
    _board(state)


@st.fragment
@guarded()
def _board(state: OverviewState) -> None:
    surface = Surface("overview", state.opened)
    surface.handle(state)

    opened, selection, page = state.opened, state.selection, macros("overview")
    model, classified, rows = opened.model, opened.model.classified, state.rows
    splits, cell, several = selection.splits, selection.cell, classified.gives_several
    black_boxes, job = state.black_boxes()
    others = {(found.method, found.part): found.score for found in black_boxes}
    curve = overview.coverage_curve(classified, Part.VALIDATION, cell)
    counts = overview.confusion_matrix(classified, splits, cell)
    matrix = counts.tolist() if counts.any() and len(counts) <= _LARGEST_MATRIX else None
    pairs = overview.commonest_confusions(classified, counts)
    culprits = overview.confusing_concepts(classified, selection)
    shown = rows[state.start : state.start + PAGE_SIZE].tolist()
    card = overview.scorecard(classified, splits, cell)
    per_class = card.classes if card else {}
    worst = most_confused_pair(classified, counts)
    slots = {
        "slicer": page.slicer(model.graph, state.column, state.values, cell),
        "slices": page.slices(state.column, state.scores_by_value, cell, state.split, several),
        "first": page.first(model.graph, worst, per_class, state.split, several),
        "classes": page.classes(model.graph, per_class, state.split, model.thresholds),
        "dialog": page.apart(state.dialog, model.graph, state.pair, some_phrases),
        "scores": page.scores(
            state.scores, others, job, opened.is_draft, model.notes, cell, several
        ),
        "trust": page.trust(overview.trusted_point(curve), several),
        "confusion": page.confusion(
            model.graph, matrix, pairs, selection, state.split, per_class, several
        ),
        "filters": page.filters(model, selection, state.split),
        "table": page.table(classified, shown, state.start, len(rows), culprits, selection),
    }
    is_working = job is not None and not job.error
    figures = {"coverage": coverage_figure(curve)}
    surface.draw(page.frame(), slots, figures, reveal=state.cell, poll=is_working)


if __name__ == "__main__":
    from app import main

    main()
