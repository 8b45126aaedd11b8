"""Models: the saved ones, where the open one came from, and moving models in and out."""

from io import BytesIO

import streamlit as st

from gcb.model import Model
from gcb.ui import saved_models
from gcb.ui.downloads import file_name, table_button
from gcb.ui.models_state import ModelsState
from gcb.ui.open_model import OpenModel, switch_model
from gcb.ui.remedies import for_visitors
from gcb.ui.surface import Surface, guarded, notice, show
from gcb.views.templates import macros


def render(opened: OpenModel) -> None:
    model = opened.model
    with st.container(key="form"):
        st.title("Models", anchor=False)
        _list(ModelsState(opened))
        st.header("The open model", anchor=False)
        report = map(for_visitors, model.graph.report if model.has_texts else ())
        show(macros("models").about(model, list(report)))
        with guarded():
            _downloads(opened)
        if not opened.may_write:
            notice("This server is read-only, so files cannot be uploaded, nor models downloaded.")
            return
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
    slots = {"saved": listing, "pair": page.pair(list(saved_models.paths()), state.pair)}
    slots["comparison"] = "" if (found := state.compared) is None else page.comparison(found)
    surface.draw(page.frame(), slots)


def _downloads(opened: OpenModel) -> None:
    model, row = opened.model, st.container(horizontal=True)
    if model.has_texts:
        with row:
            label, has_reasons = "Download all predictions", model.bottleneck.quotes
            table_button(label, "predictions", opened, lambda: model.predict(reasons=has_reasons))
    if not opened.may_write:
        return
    stem = opened.name.removesuffix(".gcb")
    name = file_name(opened, stem, "gcb")
    row.download_button("Download the model", lambda: _file(model), name, on_click="ignore")
    if not model.has_texts:
        return
    st.caption("A model file contains the graph's texts and labels. Share it as you would them.")
    if row.button("Make a copy without texts"):
        with st.spinner("Refitting without the rare phrases"):
            bare = model.without_texts()
        show(macros("models").without_texts(model, bare))
        name = file_name(opened, f"{stem} without texts", "gcb")
        st.download_button("Download the copy", _file(bare), name, on_click="ignore")


def _file(model: Model) -> bytes:
    file = BytesIO()
    model.write(file, results=True)
    return file.getvalue()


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
