"""Explore: one node, from its prediction down to the words behind it."""

from dataclasses import replace

import streamlit as st

from gcb.graph.graph import document
from gcb.ui import downloads
from gcb.ui.explore_state import ExploreState
from gcb.ui.open_model import OpenModel
from gcb.ui.shell import complete_address
from gcb.ui.surface import Surface, guarded
from gcb.views.report import html_report
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    state = ExploreState.resume(opened)
    complete_address(state.link or {}, "place")
    with st.container(key="downloads"):
        st.download_button(
            "Export",
            lambda: html_report(replace(state.view, live=False), downloads.caveat(opened)),
            downloads.file_name(opened, "explanation", "html"),
            "text/html",
            help="This view as one file that opens offline",
            on_click="ignore",
        )
    _board(state, opened.is_draft)


@st.fragment
@guarded()
def _board(state: ExploreState, was_draft: bool) -> None:
    surface = Surface("explore", state.opened)
    surface.handle(state, state.still_applies)
    state.remember()
    if state.opened.is_draft != was_draft:
        st.rerun()  # the export's file name lies outside this fragment

    view, model = state.view, state.opened.model
    page, show = macros("explore"), macros("explanation")
    explanation = view.explanation
    found = model.classified.embedded.search.find(state.query) if state.query else []
    text = document(*explanation.focus.title_and_text(explanation.focus.row))
    slots = {
        "results": page.results(model.classified, state.query, found),
        "tools": page.tools(state.step, state.opened, state.link is not None),
        "typing": page.typing(explanation.scenario, text, view.quotes),
        "edit": page.edit(state.opened),
        "dialog": page.dialog(state.dialog, view, model, text),
    }
    parts = ("verdict", "node", "ego_heading", "ego_legend", "clouds")
    slots |= {name: getattr(show, name)(view) for name in (*parts, "probabilities", "concepts")}
    figures = {"ego": view.figure}
    surface.draw(page.frame(), slots, figures, subject=explanation.node, reveal=view.concept)


if __name__ == "__main__":
    from app import main

    main()
