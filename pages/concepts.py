"""Concepts: read and edit the concepts of the whole model, and their phrases."""

import streamlit as st

from gcb.bottleneck.history import validation_f1
from gcb.explain.profiles import weights_per_class
from gcb.ui.concepts_state import ConceptsState
from gcb.ui.editing import warming
from gcb.ui.open_model import OpenModel
from gcb.ui.surface import Surface, guarded
from gcb.views.concept_list import by_class
from gcb.views.link_list import listed_links
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    _board(ConceptsState.resume(opened))


@st.fragment
@guarded()
def _board(state: ConceptsState) -> None:
    surface = Surface("concepts", state.opened)
    surface.handle(state)

    opened, model, page = state.opened, state.opened.model, macros("concepts")
    preview, suggestions = state.preview, state.suggestions
    classified, phrase = model.classified, state.phrase
    if state.tab == "rejected":
        listing = page.rejected_list(model, phrase)
    elif state.tab == "history":
        listing = macros("edits").history(model)
    elif state.tab == "links":
        listing = page.link_list(model, listed_links(classified))
    elif state.tab == "thresholds" and model.thresholds:
        listing = page.threshold_list(model)
    else:
        groups = by_class(classified, state.query)
        listing = page.concept_list(model, groups, state.unfolded(groups), phrase)
    weights = weights_per_class(classified, phrase) if phrase in model.concepts else None
    slots = {
        "tools": page.tools(model, opened),
        "effect": page.effect(model, validation_f1(classified)),
        "tabs": page.tabs(model, state.tab),
        "list": listing,
        "detail": page.detail(
            model, preview, weights, state.phrases_listed, suggestions, state.column
        ),
        "dialog": page.dialog(state.dialog, model, preview, state.column),
    }
    reveal = str(state.requests or "")
    surface.draw(page.frame(), slots, subject=state.tab, reveal=reveal, poll=suggestions is None)
    warming(opened.saved)


if __name__ == "__main__":
    from app import main

    main()
