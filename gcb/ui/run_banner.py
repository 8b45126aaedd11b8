"""How the visitor's training run is doing, on every page but Train."""

import streamlit as st

from gcb.ui.open_model import switch_model
from gcb.ui.surface import notice
from gcb.ui.visitors import Visitor


@st.fragment(run_every=1)
def run_banner(visitor: Visitor) -> None:
    """The end of a run stays on screen until the visitor has answered it."""
    if (job := visitor.training) is None:
        return
    with st.container(key="run", horizontal=True, vertical_alignment="center"):
        if not job.is_over:
            notice(f"Training “{job.name}”: {job.status.stage}…")
            return
        if job.status.error:
            notice(f"Training “{job.name}” failed. {job.status.error}", "error")
        else:
            notice(" ".join([f"“{job.name}” is trained and saved.", *job.status.notes]))
            if st.button("Open it", type="primary"):
                visitor.training = None
                switch_model(job.name)
                st.rerun()
        if st.button("Dismiss"):
            visitor.training = None
            st.rerun()
