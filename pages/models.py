"""Models: the saved ones, where the open one came from, and moving models in and out."""

from io import BytesIO

import streamlit as st

from gcb import progress
from gcb.model import Model
from gcb.ui import saved_models
from gcb.ui.downloads import file_name, table_button
from gcb.ui.graph_form import read_and_report, upload_graph
from gcb.ui.models_state import ModelsState
from gcb.ui.open_model import OpenModel, switch_model
from gcb.ui.surface import Surface, guarded, notice, show
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    model = opened.model
    with st.container(key="form"):
        st.title("Models", anchor=False)
        _list(ModelsState(opened))
        st.header("The open model", anchor=False)
        show(macros("models").about(model))
        row = st.container(horizontal=True)
        with row:
            table_button(
                "Download all predictions", "predictions", opened, lambda: opened.model.predict()
            )
        if not opened.may_write:
            notice("This server is read-only, so files cannot be uploaded, nor models downloaded.")
            return
        name = file_name(opened, opened.name.removesuffix(".gcb"), "gcb")
        row.download_button("Download the model", lambda: _file(model), name, on_click="ignore")
        st.caption(
            "A model file contains the graph's texts and labels. Share it as you would them."
        )

        st.header("Classify new nodes", anchor=False)
        st.caption("They need no labels, and may link to each other or to the model's own nodes.")
        with guarded():
            _predict_new(opened)
        st.header("Open a model file", anchor=False)
        with guarded():
            _receive()


@st.fragment
@guarded()
def _list(state: ModelsState) -> None:
    surface = Surface("models", state.opened)
    surface.handle(state)
    page = macros("models")
    listing = page.saved(state.summaries, state.opened.name, saved_models.changeable())
    surface.draw(page.frame(), {"saved": listing})


def _file(model: Model) -> bytes:
    file = BytesIO()
    model.write(file, results=True)
    return file.getvalue()


def _predict_new(opened: OpenModel) -> None:
    if (uploaded := upload_graph("predict")) is None:
        return
    graph = read_and_report(uploaded[0], "predict")
    if st.button("Classify them", type="primary"):
        notes = progress.Notes()
        with st.spinner("Classifying"), progress.reporting_to(notes):
            predictions = opened.model.predict(graph)
        for note in notes.said:
            notice(note)
        st.dataframe(predictions.head(100), hide_index=True)
        table_button("Download these predictions", "new", opened, lambda: predictions)


def _receive() -> None:
    upload = st.file_uploader("A .gcb file; opening it runs no code", type="gcb")
    if upload is not None and st.session_state.get("received") != upload.file_id:
        name = saved_models.receive(upload, upload.name)
        st.session_state.received = upload.file_id
        st.session_state.message = f"The model is saved here as “{name}”, and is now open."
        switch_model(name)
        st.rerun()


if __name__ == "__main__":
    from app import main

    main()
