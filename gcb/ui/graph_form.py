"""The form that takes a graph: upload, preview, confirm the columns, read the data report."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from gcb.folders import home_folder
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.reading import Preview, preview
from gcb.ui.remedies import for_visitors
from gcb.ui.surface import notice, show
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
_LABEL_READINGS = ("as the values show", "one class")
_MOST_NAMED_CLASSES = 60


@dataclass(frozen=True)
class Uploads:
    """Uploaded files on disk. They are deleted when nothing holds this any more."""

    file_ids: tuple[str, ...]
    folder: TemporaryDirectory[str]
    paths: dict[str, Path]  # by the name under which each was uploaded


def upload_graph(key: str) -> tuple[GraphInput, Uploads] | None:
    """Ask for files and their columns. None until there is a file; `key` tells forms apart."""
    files = st.file_uploader(
        "A table of nodes and, if you have one, a table of links",
        accept_multiple_files=True,
        key=f"{key}_files",
        help="CSV, TSV, Excel, Parquet or JSON Lines; or one zip, GraphML, GEXF or PyG file.",
    )
    if not files:
        st.session_state.pop(f"{key}_uploads", None)
        return None
    latest = {file.name: file for file in files}
    for name in dict.fromkeys(file.name for file in files if file is not latest[file.name]):
        notice(f"{name} was uploaded more than once; the last upload replaces the earlier ones.")
    uploads = _on_disk(list(latest.values()), key)
    row = st.container(horizontal=True)
    with row:
        nodes, edges = _choose_tables(uploads.paths)
    encoding = _ENCODINGS[row.selectbox("Text encoding", list(_ENCODINGS), key=f"{key}_encoding")]
    with row:
        given = _choose_layout(GraphInput(nodes, edges, encoding=encoding), key)
    return replace(given, columns=_confirm_columns(given, key)), uploads


def read_once(given: GraphInput, key: str) -> Graph:
    """The graph, read again only when `given` differs from the last one under this `key`."""
    if st.session_state.get(f"{key}_read", (None,))[0] != given:
        with st.spinner("Reading the graph"):
            st.session_state[f"{key}_read"] = given, given.read()
    graph: Graph = st.session_state[f"{key}_read"][1]
    return graph


def read_and_report(given: GraphInput, key: str) -> Graph:
    """As `read_once`, and show what was found."""
    graph = read_once(given, key)
    show(macros("models").report([for_visitors(line) for line in graph.report]))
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
        paths = {}
        for number, file in enumerate(files):
            name = re.sub(r"[^\w. -]+", "_", file.name)[-100:].strip(". ") or "upload"
            path = Path(folder.name, str(number), "my graph", name)  # names a graph in nodes.csv
            path.parent.mkdir(parents=True)
            path.write_bytes(file.getbuffer())
            paths[file.name] = path
        uploads = st.session_state[f"{key}_uploads"] = Uploads(file_ids, folder, paths)
    return uploads


def _choose_tables(paths: dict[str, Path]) -> tuple[str, str | None]:
    """The paths of the node table and the edge table."""
    # Links are the table whose name says so, or else the smaller one.
    names = sorted(
        paths,
        key=lambda name: (bool(re.search("(?i)edge|link|cit", name)), -paths[name].stat().st_size),
    )
    if len(names) == 1:
        return str(paths[names[0]]), None
    nodes = st.selectbox("Nodes", names)
    others = [name for name in reversed(names) if name != nodes]
    edges = st.selectbox("Links", [*others, ""], format_func=lambda name: name or "none")
    return str(paths[nodes]), str(paths[edges]) if edges else None


def _choose_layout(given: GraphInput, key: str) -> GraphInput:
    """The sheet, the row of column names, and whether a cell holds one label."""
    found = _preview(given, f"{key}_first")
    if len(found.sheets) > 1:
        shown = found.sheets.index(found.sheet) if found.sheet in found.sheets else 0
        given = replace(given, sheet=st.selectbox("Sheet", found.sheets, shown))
    if found.header_row is not None:
        header_row = st.number_input(
            "Row of column names", 0, value=None, placeholder="Find it", help="0 if there is none."
        )
        given = replace(given, header_row=header_row)
    is_whole = st.selectbox("A label such as “a; b” is", _LABEL_READINGS) == _LABEL_READINGS[1]
    return replace(given, labels="one" if is_whole else None)


def _preview(given: GraphInput, key: str) -> Preview:
    if st.session_state.get(f"{key}_preview", (None,))[0] != given:
        seen = preview(
            given.source,
            given.edges,
            labels=given.labels,
            encoding=given.encoding,
            sheet=given.sheet,
            header_row=given.header_row,
        )
        st.session_state[f"{key}_preview"] = given, seen
    tables: Preview = st.session_state[f"{key}_preview"][1]
    return tables


def _confirm_columns(given: GraphInput, key: str) -> Columns:
    """Exactly what the menus show: a role that shows "none" is not read from any column."""
    tables = _preview(given, key)
    st.dataframe(tables.nodes.head(4).map(_start_of), hide_index=True)
    if tables.edges is not None:
        st.dataframe(tables.edges.head(2), hide_index=True, width="content")
    row, chosen = st.container(horizontal=True), {}
    for role, label in _ROLES.items():
        table = tables.edges if role in ("source", "target") else tables.nodes
        if table is None:
            continue
        options: dict[str, Any] = {"none": ""}
        options |= {f"“{name}”" if name == "none" else name: name for name in table.columns}
        guess = getattr(tables.columns, role)
        if isinstance(guess, tuple):  # labels or links that are spread over columns
            options[" + ".join(guess)] = guess
        if role == "split" and guess is None and (masks := _mask_columns(tables)):
            options[f"masks: {', '.join(masks)}"] = None  # only recognition reads those
        values = list(options.values())
        index = values.index(guess) if guess in values else 0
        chosen[role] = options[row.selectbox(label, list(options), index, width=150)]
    return Columns(**chosen)


def _mask_columns(tables: Preview) -> list[str]:
    from gcb.readers.splits import mask_columns
    from gcb.readers.table import Table

    return list(mask_columns(Table("nodes", tables.nodes)))


def _start_of(cell: object) -> str:
    return f"{str(cell)[:40]}…" if len(str(cell)) > 40 else str(cell)
