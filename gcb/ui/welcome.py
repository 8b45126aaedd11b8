"""The first launch: the demo model is trained once, behind a progress display."""

import streamlit as st

from gcb.ui import saved_models
from gcb.ui.surface import notice, show
from gcb.ui.training_jobs import TrainingJob
from gcb.ui.training_request import GraphInput, TrainingRequest
from gcb.views.templates import macros


@st.cache_resource(show_spinner=False)
def _demo_job() -> TrainingJob:
    return TrainingJob(
        TrainingRequest(GraphInput(saved_models.DEMO), saved_models.free_path(saved_models.DEMO))
    )


def welcome() -> None:
    """Stand in for every page while there is no model."""
    with st.container(key="form"):
        st.title("Welcome to GCB", anchor=False)
        st.write(
            "GCB classifies linked texts through a few dozen readable concepts. It is now learning "
            "the subject areas of SciPy's functions from their documentation. This happens once."
        )
        _progress()


@st.fragment(run_every=0.5)
def _progress() -> None:
    if saved_models.paths():
        _demo_job.clear()
        st.rerun()
    job = _demo_job()
    if job.status.error:
        notice(job.status.error, "error")
        st.button("Try again", on_click=_demo_job.clear)
    else:
        show(macros("models").training(job.status))
