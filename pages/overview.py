"""Overview: scores, confusions, and the nodes behind them."""

import streamlit as st

from gcb.explain import overview
from gcb.ui.desk import Desk
from gcb.ui.overview_state import PAGE_SIZE, Surveyor
from gcb.ui.surface import Surface, guarded
from gcb.views.charts import coverage_figure
from gcb.views.templates import macros

_LARGEST_MATRIX = 45  # classes; beyond it, the commonest confusions are listed


def render(desk: Desk) -> None:
    surveyor = Surveyor.resume(desk)

    def table() -> bytes:
        from gcb.views.spreadsheet import to_csv

        return to_csv(desk.model.select(surveyor.selection), for_excel=True)

    with st.container(key="downloads"):
        st.download_button(
            "Download the listed nodes", table, "nodes.csv", "text/csv", on_click="ignore"
        )
    _board(surveyor)


@st.fragment
@guarded()
def _board(surveyor: Surveyor) -> None:
    surface = Surface("overview", surveyor.desk)
    surface.handle(surveyor)

    desk, selection, page = surveyor.desk, surveyor.selection, macros("overview")
    model, classifier, rows = desk.model, desk.model.classifier, surveyor.rows
    own = {part: classifier.scores[part] for part in surveyor.shown_parts}
    black_boxes, job = surveyor.black_boxes()
    others = {(found.method, found.part): found.score for found in black_boxes}
    curve = overview.coverage_curve(classifier)
    counts = overview.confusion_matrix(classifier, selection.splits)
    matrix = counts.tolist() if counts.any() and len(counts) <= _LARGEST_MATRIX else None
    pairs = overview.commonest_confusions(classifier, counts)
    culprits = overview.confusing_concepts(classifier, selection)
    shown = rows[surveyor.start : surveyor.start + PAGE_SIZE].tolist()
    slots = {
        "scores": page.scores(own, others, job, desk.is_draft, model.notes),
        "trust": page.trust(overview.trusted_point(curve)),
        "confusion": page.confusion(model.graph, matrix, pairs, selection, surveyor.split),
        "filters": page.filters(model, selection, surveyor.split),
        "table": page.table(classifier, shown, surveyor.start, len(rows), culprits),
    }
    is_working = job is not None and not job.error
    figures = {"coverage": coverage_figure(curve)}
    surface.draw(page.frame(), slots, figures, reveal=surveyor.cell, poll=is_working)


if __name__ == "__main__":
    from app import main

    main()
