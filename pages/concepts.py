"""Concepts: edit the gates and the concepts of the whole model."""

import streamlit as st

from gcb.explain.edits import validation_f1
from gcb.explain.profiles import weights_per_class
from gcb.ui.concepts_state import Editor
from gcb.ui.desk import Desk
from gcb.ui.surface import Surface, guarded
from gcb.views.templates import macros


def render(desk: Desk) -> None:
    _board(Editor.resume(desk))


@st.fragment
@guarded()
def _board(editor: Editor) -> None:
    surface = Surface("concepts", editor.desk)
    surface.handle(editor)

    model, phrase, page = editor.desk.model, editor.phrase, macros("concepts")
    classifier = model.classifier
    if editor.tab == "rejected":
        listing = page.rejected_list(model, phrase)
    elif editor.tab == "history":
        listing = page.history_list(model)
    else:
        listing = page.concept_list(model, classifier.concepts_by_class, phrase)
    weights = weights_per_class(classifier, phrase) if phrase in model.concepts else None
    slots = {
        "tools": page.tools(model, editor.desk),
        "effect": page.effect(model, validation_f1(classifier), *model.fixed_and_broken()),
        "tabs": page.tabs(model, editor.tab),
        "list": listing,
        "detail": page.detail(model, model.preview(phrase), weights),
    }
    surface.draw(page.frame(), slots, subject=editor.tab)


if __name__ == "__main__":
    from app import main

    main()
