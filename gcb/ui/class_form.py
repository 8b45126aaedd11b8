"""The form that gives classes to a graph without labels: typed, or gathered from its concepts."""

import streamlit as st

from gcb.api import main_concepts
from gcb.graph.graph import Graph
from gcb.training.labelling.classes import classes_in
from gcb.training.labelling.topics import Topic, gathered
from gcb.ui.surface import notice, show
from gcb.views.templates import macros

_WAYS = ("I can name them", "Show me what the texts are about")
_EXAMPLE = "Billing: invoices, refunds and charges\nDelivery\nAccount: logins and passwords"


def ask_for_classes(graph: Graph) -> dict[str, str] | None:
    """Names to descriptions, or None while there are fewer than two."""
    notice(
        "No node has a label. If the table has labels, choose their column above. Otherwise start "
        "from the classes' names, and improve the model later on the Label page."
    )
    if st.radio("The classes", _WAYS, horizontal=True) == _WAYS[1]:
        return _gather(graph)
    label = "One class a line, with a description after a colon if its name says little"
    typed = st.text_area(label, placeholder=_EXAMPLE, height=160)
    return classes_in(typed) if typed.strip() else None


def ask_for_several() -> bool:
    """Whether the classes do not exclude each other."""
    return st.checkbox("A node can have several of these classes, or none")


def _gather(graph: Graph) -> dict[str, str] | None:
    key = f"topics_{graph.fingerprint}"
    if key not in st.session_state:
        with st.spinner("Finding the main concepts"):
            st.session_state[key] = main_concepts(graph)
    topics: list[Topic] = st.session_state[key]
    st.caption(
        "Write a class beside each concept that belongs to one. Concepts with the same class are "
        "gathered into it; the others' nodes go to the nearest class."
    )
    names = []
    for number, topic in enumerate(topics, 1):
        about, field = st.columns([3, 1], vertical_alignment="center")
        with about:
            show(macros("label").topic(graph, topic))
        label = f"Class of concept {number}"
        names.append(
            field.text_input(
                label, key=f"{key}_{number}", placeholder="Class", label_visibility="collapsed"
            )
        )
    classes = gathered(topics, names)
    notice(f"Classes so far: {', '.join(classes) or 'none'}. A model needs at least two.")
    return classes if len(classes) > 1 else None
