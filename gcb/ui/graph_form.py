"""The form that takes a graph: upload, preview, confirm the columns, read the data report."""

import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from gcb.folders import home_folder
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.reading import Preview, preview
from gcb.ui.surface import show
from gcb.ui.training_request import GraphInput
from gcb.views.templates import macros

_ENCODINGS = {
    "UTF-8": None,
    "Western European (Windows)": "cp1252",
    "Central European (Windows)": "cp1250",
    "Cyrillic (Windows)": "cp1251",
    "UTF-16": "utf-16",
    "Japanese (Shift JIS)": "cp932",
    "Chinese (GB18030)": "gb18030",
}
_ROLES = {
    "id": "Id",
    "title": "Title",
    "text": "Text",
    "label": "Label",
    "split": "Split",
    "keywords": "Keywords",
    "links": "Linked ids",
    "source": "Link from",
    "target": "Link to",
}
_MOST_NAMED_CLASSES = 60


@dataclass(frozen=True)
class Uploads:
    """Uploaded files on disk. They are deleted when nothing holds this any more."""

    file_ids: tuple[str, ...]
    folder: TemporaryDirectory[str]
    paths: tuple[Path, ...]


def upload_graph(key: str) -> tuple[GraphInput, Uploads] | None:
    files = st.file_uploader(
        "A table of nodes and, if you have one, a table of links",
        accept_multiple_files=True,
        key=f"{key}_files",
        help="CSV, TSV, Excel, Parquet or JSON Lines; or one zip, GraphML, GEXF or PyG file.",
    )
    if not files:
        st.session_state.pop(f"{key}_uploads", None)
        return None
    uploads = _on_disk(files, key)
    nodes, edges = uploads.paths[0], None
    row = st.container(horizontal=True)
    if len(uploads.paths) > 1:
        # Links are the table whose name says so, or else the smaller one.
        ordered = sorted(
            uploads.paths,
            key=lambda path: (
                bool(re.search("(?i)edge|link|cit", path.stem)),
                -path.stat().st_size,
            ),
        )
        nodes = row.selectbox("Nodes", ordered, format_func=lambda path: path.name)
        rest = [path for path in reversed(ordered) if path != nodes]
        edges = row.selectbox("Links", rest, format_func=lambda path: path.name)
    encoding = _ENCODINGS[row.selectbox("Text encoding", list(_ENCODINGS), key=f"{key}_encoding")]
    given = GraphInput(str(nodes), None if edges is None else str(edges), encoding=encoding)
    return replace(given, columns=_confirm_columns(given, key)), uploads


def read_and_report(given: GraphInput, key: str) -> Graph:
    if st.session_state.get(f"{key}_read", (None,))[0] != given:
        with st.spinner("Reading the graph"):
            st.session_state[f"{key}_read"] = given, given.read()
    graph: Graph = st.session_state[f"{key}_read"][1]
    show(macros("models").report(graph.report))
    return graph


def name_classes(given: GraphInput, graph: Graph) -> GraphInput:
    """Offer names for labels that are only numbers."""
    if len(graph.classes) > _MOST_NAMED_CLASSES or not all(map(str.isdecimal, graph.classes)):
        return given
    with st.expander("The labels are only numbers. Name them (optional)"):
        row = st.container(horizontal=True)
        names = [(n, row.text_input(f"Class {n}", width=180).strip()) for n in graph.classes]
    return replace(given, class_names=tuple(pair for pair in names if pair[1]))


def _on_disk(files: list[UploadedFile], key: str) -> Uploads:
    file_ids = tuple(file.file_id for file in files)
    uploads: Uploads | None = st.session_state.get(f"{key}_uploads")
    if uploads is None or uploads.file_ids != file_ids:
        folder = TemporaryDirectory(dir=home_folder("uploads"))
        paths = []
        for number, file in enumerate(files):
            name = re.sub(r"[^\w. -]+", "_", file.name)[-100:].strip(". ") or "upload"
            path = Path(folder.name, str(number), "my graph", name)  # names a graph in nodes.csv
            path.parent.mkdir(parents=True)
            path.write_bytes(file.getbuffer())
            paths.append(path)
        uploads = st.session_state[f"{key}_uploads"] = Uploads(file_ids, folder, tuple(paths))
    return uploads


def _confirm_columns(given: GraphInput, key: str) -> Columns:
    if st.session_state.get(f"{key}_preview", (None,))[0] != given:
        seen = preview(given.source, given.edges, encoding=given.encoding)
        st.session_state[f"{key}_preview"] = given, seen
    tables: Preview = st.session_state[f"{key}_preview"][1]
    st.dataframe(tables.nodes.head(4).map(_start_of), hide_index=True)
    if tables.edges is not None:
        st.dataframe(tables.edges.head(2), hide_index=True, width="content")
    row, chosen = st.container(horizontal=True), {}
    for role in (field.name for field in fields(Columns)):
        table = tables.edges if role in ("source", "target") else tables.nodes
        if table is not None:
            names, guess = ["", *table.columns], getattr(tables.columns, role) or ""
            index = names.index(guess) if guess in names else 0
            picked = row.selectbox(_ROLES[role], names, index, lambda n: n or "none", width=150)
            chosen[role] = None if picked == guess else picked
    return Columns(**chosen)


def _start_of(cell: object) -> str:
    return f"{str(cell)[:40]}…" if len(str(cell)) > 40 else str(cell)
