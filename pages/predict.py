"""Predict: new rows, what has changed in them, and why each got its class."""

import streamlit as st

from gcb.explain.drift import LISTINGS
from gcb.explain.scorecard import side_by_side
from gcb.graph.graph import document
from gcb.ui.downloads import table_button
from gcb.ui.graph_form import ask_for_graph, read_and_report
from gcb.ui.open_model import OpenModel
from gcb.ui.predict_state import PRECISIONS, PredictState, keep_rows, kept_rows
from gcb.ui.surface import Surface, guarded, notice
from gcb.views import changes
from gcb.views.templates import macros
from gcb.wording import listed

_OF_A_ROW = ("verdict", "node", "ego_heading", "ego_legend", "clouds", "probabilities", "concepts")


def render(opened: OpenModel) -> None:
    """Ask for rows, or show those that were classified."""
    rows = kept_rows()
    if rows is None or st.session_state.get("replacing_rows"):
        with st.container(key="form"):
            _ask(opened, may_go_back=rows is not None)
        return
    with st.container(key="downloads", horizontal=True):
        st.button("Use other rows", on_click=_replacing, args=(True,))
        with st.spinner("Classifying"):
            state = PredictState(opened, rows)
        table_button("Download these predictions", "new rows", opened, state.table)
    _board(state, opened.is_draft)


def _replacing(wanted: bool) -> None:
    st.session_state.replacing_rows = wanted


def _ask(opened: OpenModel, *, may_go_back: bool) -> None:
    st.title("Classify new nodes", anchor=False)
    if not opened.may_write:
        notice("This server is read-only, so files cannot be uploaded to it.")
        return
    own = " or to the model's own nodes" if opened.model.has_texts else ""
    st.caption(
        f"See each one's class and reason, and what has changed since training. They may link to "
        f"each other{own}. They need no labels; if they have some, the model is scored on them."
    )
    if opened.model.facts:
        notice(f"The rows need the columns that the model reads: {listed(opened.model.facts, 10)}.")
    if may_go_back:
        st.button("Back to the earlier rows", on_click=_replacing, args=(False,))
    if (chosen := ask_for_graph("predict", model=opened.model)) is None:
        return
    graph = read_and_report(chosen[0], "predict")
    if st.button("Classify them", type="primary"):
        with st.spinner("Classifying"):
            keep_rows(graph, opened.model)
        _replacing(False)
        st.rerun()


@st.fragment
@guarded()
def _board(state: PredictState, was_draft: bool) -> None:
    surface = Surface("predict", state.opened)
    surface.handle(state, state.still_applies)
    if state.opened.is_draft != was_draft:
        st.rerun()  # the download's file name lies outside this fragment

    page, rows = macros("predict"), state.rows
    slots: dict[str, object] = dict.fromkeys(("content", *_OF_A_ROW), "")
    slots["tabs"] = page.tabs(rows, state.step if rows.tab == "row" else None)
    slots["edit"] = macros("explore").edit(state.opened)
    view, figures = state.view, {}
    if rows.tab == "row":
        slots |= {name: getattr(macros("explanation"), name)(view) for name in _OF_A_ROW}
        figures["ego"] = view.figure
    else:
        slots["content"] = _listing(state) if rows.tab == "rows" else _changes(state)
    text = document(*view.explanation.focus.title_and_text(view.explanation.focus.row))
    slots["dialog"] = macros("explore").dialog(state.dialog, view, state.opened.model, text)
    surface.draw(page.frame(), slots, figures, subject=view.explanation.node, reveal=view.concept)


def _listing(state: PredictState) -> object:
    passing = state.listed
    shown = list(state.page_of(passing))
    return macros("predict").listing(state.drift, state.rows, shown, len(passing), LISTINGS)


def _changes(state: PredictState) -> object:
    page, drift, triage, opened = macros("predict"), state.drift, state.triage, state.opened
    cards = drift.scores, None if opened.is_draft else drift.baseline.test
    caveat = changes.WHOLE_SETS * drift.new.gives_several
    return page.changes(
        page.unfamiliar(drift, changes.unfamiliar_sentence(drift), state.rows.notes),
        page.review(triage, changes.triage_sentence(triage), PRECISIONS, caveat),
        page.phrases(drift, opened.model.has_texts),
        page.moved(drift),
        page.scores(cards, side_by_side(*cards), changes.score_caveats(drift.labelled)),
    )


if __name__ == "__main__":
    from app import main

    main()
