"""Leakage: how much of the accuracy depends on what the concepts mean."""

import streamlit as st

from gcb.experiments.leakage_curves import SETTINGS
from gcb.ui.leakage_state import LeakageState, curves_csv
from gcb.ui.open_model import OpenModel
from gcb.ui.surface import Surface, guarded
from gcb.views.charts import leakage_figure
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    _board(LeakageState(opened))


@st.fragment
@guarded()
def _board(state: LeakageState) -> None:
    surface = Surface("leakage", state.opened)
    surface.handle(state)

    model, page = state.opened.model, macros("leakage")
    own, *others = shown = state.shown()
    beside = others[0].curves if others else None
    jobs = [each.job for each in shown if each.job]
    waiting = any(each.is_waiting for each in shown)
    is_stale = any(each.stale for each in shown)
    is_complete = all(each.curves.complete for each in shown)
    with st.container(key="downloads"):
        st.download_button(
            "Download the curves",
            curves_csv(shown) if is_complete else b"",
            "leakage before the latest edits.csv" if is_stale else "leakage.csv",
            "text/csv",
            on_click="ignore",
            disabled=not is_complete,
        )
    slots = {
        "summary": page.summary(own.curves, is_stale, state.opened.is_draft),
        "tools": page.tools(state.other_recipe, state.comparing, jobs, waiting),
        "method": page.method(own.curves),
        "beside": page.beside(beside),
        "measures": page.measures(
            model.measures,
            len(model.concepts),
            model.keyword_alignment,
            model.classified.gives_several,
        ),
    }
    figures = {
        f"{place} {setting}": leakage_figure(each.curves, setting)
        for place, each in zip(("own", "beside"), shown, strict=False)
        for setting in SETTINGS
    }
    surface.draw(page.frame(), slots, figures, poll=any(not job.error for job in jobs))


if __name__ == "__main__":
    from app import main

    main()
