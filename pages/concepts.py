"""Concepts: edit the gates and the concepts of the whole model."""

import streamlit as st

from gcb.bottleneck.history import validation_f1
from gcb.explain.profiles import weights_per_class
from gcb.ui.concepts_state import ConceptsState
from gcb.ui.open_model import OpenModel
from gcb.ui.surface import Surface, guarded
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    _board(ConceptsState.resume(opened))


@st.fragment
@guarded()
def _board(state: ConceptsState) -> None:
    surface = Surface("concepts", state.opened)
    surface.handle(state)

    model, phrase, page = state.opened.model, state.phrase, macros("concepts")
    classified = model.classified
    if state.tab == "rejected":
        listing = page.rejected_list(model, phrase)
    elif state.tab == "history":
        listing = page.history_list(model)
    else:
        listing = page.concept_list(model, classified.concepts_by_class, phrase)
    weights = weights_per_class(classified, phrase) if phrase in model.concepts else None
    slots = {
        "tools": page.tools(model, state.opened),
        "effect": page.effect(model, validation_f1(classified), *model.fixed_and_broken()),
        "tabs": page.tabs(model, state.tab),
        "list": listing,
        "detail": page.detail(model, model.preview(phrase), weights),
    }
    surface.draw(page.frame(), slots, subject=state.tab, reveal=str(state.requests or ""))


if __name__ == "__main__":
    from app import main

    main()
