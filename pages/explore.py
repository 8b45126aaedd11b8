"""Explore: one node, from its prediction down to the sentences behind it."""

from dataclasses import replace

import streamlit as st

from gcb.graph.graph import document
from gcb.ui.desk import Desk
from gcb.ui.explore_state import Explorer
from gcb.ui.shell import complete_address
from gcb.ui.surface import Surface, guarded
from gcb.views.report import html_report
from gcb.views.templates import macros


def render(desk: Desk) -> None:
    explorer = Explorer.resume(desk)
    complete_address(explorer.place.to_query(desk.name), "place")
    with st.container(key="downloads"):
        st.download_button(
            "Export",
            lambda: html_report(replace(explorer.view, live=False)),
            "explanation.html",
            "text/html",
            help="This view as one file that opens offline",
            on_click="ignore",
        )
    _board(explorer)


@st.fragment
@guarded()
def _board(explorer: Explorer) -> None:
    surface = Surface("explore", explorer.desk)
    surface.handle(explorer)
    explorer.remember()

    view, model = explorer.view, explorer.desk.model
    page, show = macros("explore"), macros("explanation")
    explanation = view.explanation
    found = model.classifier.placed.search.find(explorer.query) if explorer.query else []
    text = document(*explanation.title_and_text(explanation.reading.row))
    slots = {
        "results": page.results(model.classifier, explorer.query, found),
        "tools": page.tools(model.cases, explorer.step, explorer.desk),
        "typing": page.typing(explanation.scenario, text),
        "inactive": page.inactive(view.groups[2]),
    }
    parts = ("verdict", "node", "ego_heading", "ego_legend", "neighbour_list", "clouds")
    slots |= {name: getattr(show, name)(view) for name in (*parts, "probabilities", "concepts")}
    figures = {"ego": view.figure}
    surface.draw(page.frame(), slots, figures, subject=explanation.node, reveal=view.concept)


if __name__ == "__main__":
    from app import main

    main()
