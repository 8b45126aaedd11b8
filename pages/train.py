"""Train: from files to a model, without writing code."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from gcb.api import MAX_CONCEPTS
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.sources import Listed
from gcb.graph.checks import require_trainable
from gcb.graph.giveaways import giveaways
from gcb.graph.graph import Graph
from gcb.training.labelling.classes import with_named_classes
from gcb.ui import saved_models
from gcb.ui.class_form import ask_for_classes, ask_for_several
from gcb.ui.graph_form import ask_for_graph, name_classes, read_and_report, read_once
from gcb.ui.open_model import OpenModel, switch_model
from gcb.ui.shell import open_page
from gcb.ui.surface import guarded, notice, show
from gcb.ui.training_jobs import TrainingJob
from gcb.ui.training_request import TrainingRequest
from gcb.ui.visitors import Visitor
from gcb.views.templates import macros

_SOURCES = ("Found in the texts", "My own list", "Proposed by an LLM", "Kept from the open model")
_RECIPE_WORDS = {"default": "Default (recommended)", "paper": "As in the paper"}


def render(opened: OpenModel) -> None:
    """Draw the form, under the progress of this visitor's run."""
    with st.container(key="form"):
        st.title("Train a model", anchor=False)
        if not opened.may_write:
            notice("This server is read-only, so models cannot be trained on it.")
            return
        visitor = opened.visitor
        if visitor.training is not None:
            with st.container(key="progress"):
                _progress(visitor, visitor.training)
        # The form stays on the page, so a failed or cancelled run loses none of the choices.
        with guarded():
            _form(opened)


def _form(opened: OpenModel) -> None:
    st.header("1. Your graph", anchor=False)
    if (chosen := ask_for_graph("train", ready=True)) is None:
        st.caption("Each node needs an id and a text. Labels help, but class names will do.")
        return
    given, uploads = chosen
    graph = read_and_report(given, "train")
    classes = None
    if not graph.classes:
        if (classes := ask_for_classes(graph)) is None:
            return
        if ask_for_several():
            given = replace(given, labels="several")
            graph = read_once(given, "train_several")
        graph = with_named_classes(graph, classes)
    require_trainable(graph)
    given = given if classes else name_classes(given, graph)
    if given.class_names:
        graph = read_once(given, "train_named")  # names order the classes, and can merge them
        require_trainable(graph)

    for warning in giveaways(graph):
        notice(warning, "warning")

    st.header("2. Its concepts", anchor=False)
    request = _choices(opened, graph, TrainingRequest(given, Path(), classes=classes))
    name = st.text_input("Name of the model", saved_models.free_name(graph.name), width=320)
    is_busy = opened.visitor.training is not None and not opened.visitor.training.is_over
    if st.button("Train", type="primary", disabled=request is None or is_busy) and request:
        opened.visitor.training = TrainingJob(
            replace(request, output=saved_models.free_path(name)), uploads
        )
        st.rerun()


def _choices(opened: OpenModel, graph: Graph, request: TrainingRequest) -> TrainingRequest | None:
    """None while a choice is incomplete."""
    source = _SOURCES.index(st.radio("Candidate concepts", _SOURCES, horizontal=True))
    is_paper = opened.model.bottleneck.recipe.name == "paper"
    needs_default = bool(request.classes or graph.facts) or graph.label_sets is not None
    recipes = ["default"] if needs_default else list(RECIPES)
    row = st.container(horizontal=True, vertical_alignment="bottom")
    recipe = row.selectbox(
        "Recipe",
        recipes,
        int(source == 3 and is_paper and not needs_default),
        _RECIPE_WORDS.__getitem__,
        width=240,
    )
    count = row.number_input(
        "Number of concepts",
        1,
        MAX_CONCEPTS,
        None,
        help=f"K. Left empty, it is at most {RECIPES[recipe].most_concepts(len(graph.classes))}.",
        placeholder="As few as serve" if recipe == "default" else "The paper's 30",
        width=180,
        disabled=source == 3,
    )
    all_labels = row.checkbox("Learn from all labels", help="No nodes are left to score it on.")
    request = replace(request, recipe=recipe, concepts=count, all_labels=all_labels)
    if source == 1:
        if not (typed := st.text_area("Phrases, one a line")).strip():
            return None
        return replace(request, concept_list=list(Listed.from_text(typed).phrases))
    if source == 2:
        return _with_llm(graph, request)
    if source == 3:
        if opened.is_draft:
            notice(
                "The open model has unsaved edits; save them on the Concepts page first.", "warning"
            )
            return None
        return replace(request, concepts=None, keep=saved_models.paths()[opened.name])
    return request


def _with_llm(graph: Graph, request: TrainingRequest) -> TrainingRequest | None:
    from gcb.concepts.llm import LLMSource

    model = st.text_input("The LLM's name", width=320, help="The operator sets its server.").strip()
    about = st.text_input("Your data in one sentence", placeholder="Support tickets, linked when…")
    if not model:
        return None
    estimate = LLMSource(model, about).estimate_training(graph, all_labels=request.all_labels)
    notice(str(estimate), "warning" if estimate.requests else "info")
    # Another graph or plan gets a box of its own, which starts empty.
    key = f"consent_{graph.fingerprint}_{hash(estimate.plan)}"
    if estimate.requests and not st.checkbox("Send these texts", key=key):
        return None
    return replace(request, llm=model, about=about, approved=estimate.plan)


@st.fragment(run_every=0.5)
def _progress(visitor: Visitor, job: TrainingJob) -> None:
    if not job.is_over:
        show(macros("models").training(job.status))
        if st.button("Cancel"):
            job.cancel()
            visitor.training = None
            st.rerun()
    elif job.status.error:
        notice(job.status.error, "error")
        if st.button("Change the choices"):
            visitor.training = None
            st.rerun()
    else:
        visitor.training = None
        st.session_state.message = " ".join(
            [f"“{job.name}” is trained and saved.", *job.status.notes]
        )
        switch_model(job.name)
        open_page("Explore", {"model": job.name})


if __name__ == "__main__":
    from app import main

    main()
