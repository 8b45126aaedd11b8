"""Label: answer the queue, check the given labels, and change the classes."""

import streamlit as st

from gcb.ui.downloads import table_button
from gcb.ui.label_state import TABS, LabelState, outcome
from gcb.ui.open_model import OpenModel
from gcb.ui.surface import Surface, guarded
from gcb.views.charts import learning_figure
from gcb.views.label_view import class_rows
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    state = LabelState.resume(opened)
    with st.container(key="downloads"):
        table_button(
            "Download the labels", "labels", opened, lambda: state.sitting.answered_model().labels()
        )
    _board(state)


@st.fragment
@guarded()
def _board(state: LabelState) -> None:
    surface, sitting = Surface("label", state.opened), state.sitting
    surface.handle(state, state.still_applies)
    sitting.keep_up()

    opened, model, page = state.opened, state.opened.model, macros("label")
    figures, is_waiting, question = {}, False, state.question
    if state.tab == "audit":
        findings, error = outcome(state.findings)
        body = page.audit(findings, error, sitting)
        is_waiting = not (findings or error)
    elif state.tab == "progress":
        curve, error = outcome(state.curve)
        body, is_waiting = page.progress(curve, error), not (curve or error)
        figures = {"learning": learning_figure(curve)} if curve else {}
    elif state.tab == "classes":
        body = page.classes(opened, class_rows(model.classified), sitting.coming_classes)
    else:
        body = page.queue(question, state.ticked, sitting, model.bottleneck.quotes)
    score = model.scores.get("validation")
    slots = {
        "tools": page.tools(TABS, state.tab, opened),
        "status": page.status(sitting, score, state.failure, model.classified.gives_several),
        "body": body,
    }
    subject = question.node if question else ""
    poll = is_waiting or sitting.is_working
    surface.draw(page.frame(), slots, figures, subject=subject, poll=poll)


if __name__ == "__main__":
    from app import main

    main()
