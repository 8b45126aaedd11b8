"""Overview: scores, confusions, and the nodes behind them."""

import streamlit as st

from gcb.explain import overview
from gcb.explain.classes import class_scores, most_confused_pair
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
    own = {part: classified.scores[part] for part in state.shown_parts}
    black_boxes, job = state.black_boxes()
    others = {(found.method, found.part): found.score for found in black_boxes}
    curve = overview.coverage_curve(classified)
    counts = overview.confusion_matrix(classified, selection.splits)
    matrix = counts.tolist() if counts.any() and len(counts) <= _LARGEST_MATRIX else None
    pairs = overview.commonest_confusions(classified, counts)
    culprits = overview.confusing_concepts(classified, selection)
    shown = rows[state.start : state.start + PAGE_SIZE].tolist()
    per_class = class_scores(classified.graph.classes, counts)
    worst = most_confused_pair(classified, counts)
    slots = {
        "first": page.first(model.graph, worst, per_class, state.split),
        "classes": page.classes(model.graph, per_class, state.split),
        "dialog": page.apart(state.dialog, model.graph, state.pair, some_phrases),
        "scores": page.scores(own, others, job, opened.is_draft, model.notes),
        "trust": page.trust(overview.trusted_point(curve)),
        "confusion": page.confusion(model.graph, matrix, pairs, selection, state.split),
        "filters": page.filters(model, selection, state.split),
        "table": page.table(classified, shown, state.start, len(rows), culprits, selection),
    }
    is_working = job is not None and not job.error
    figures = {"coverage": coverage_figure(curve)}
    surface.draw(page.frame(), slots, figures, reveal=state.cell, poll=is_working)


if __name__ == "__main__":
    from app import main

    main()
