"""The form that takes a graph: upload or name files, confirm the columns, read the report."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from gcb.errors import GraphError
from gcb.folders import home_folder
from gcb.graph.graph import Graph
from gcb.model import Model
from gcb.readers.columns import Columns
from gcb.readers.listed_links import direction_for
from gcb.readers.options import Direction, LabelMode
from gcb.readers.reading import NAMED_GRAPHS, Preview, preview_with
from gcb.ui import settings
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
_LINK_ROLES = {"link_type": "Link type", "link_weight": "Link weight"}
_LABEL_READINGS: dict[str, LabelMode | None] = {
    "as the values show": None,
    "one class": "one",
    "several classes": "several",
}
_DIRECTIONS: dict[str, Direction | None] = {
    "as the file shows": None,
    "directed": "directed",
    "undirected": "undirected",
}
_MOST_NAMED_CLASSES, _ROWS_SHOWN = 60, 4
_UPLOAD, _NAME, _READY = "Upload files", "Name a file on this computer", "A ready data set"


@dataclass(frozen=True)
class Uploads:
    """Uploaded files on disk. They are deleted when nothing holds this any more."""

    file_ids: tuple[str, ...]
    folder: TemporaryDirectory[str]
    paths: dict[str, Path]  # by the name under which each was uploaded


def ask_for_graph(
    key: str, *, ready: bool = False, model: Model | None = None
) -> tuple[GraphInput, Uploads | None] | None:
    """None until there is one. `key` tells forms apart, and `ready` offers the named data sets.

    Rows for a `model` are read with the columns and the direction that it needs.
    """
    origins = [_UPLOAD, *[_NAME] * settings.may_name_files(), *[_READY] * ready]
    origin = st.radio("Where from", origins, horizontal=True) if origins[1:] else _UPLOAD
    if origin == _READY:
        name = st.selectbox("Data set", NAMED_GRAPHS, help="All but demo are downloaded.")
        return GraphInput(name), None
    if (found := _name_files(key) if origin == _NAME else _upload_files(key)) is None:
        return None
    return _confirmed(found[0], key, model), found[1]


def _name_files(key: str) -> tuple[GraphInput, None] | None:
    row = st.container(horizontal=True)
    nodes = _existing(row.text_input("File or folder of nodes", placeholder="~/tickets/may.csv"))
    edges = _existing(row.text_input("File of links (optional)"))
    if nodes is None:
        return None
    given = GraphInput(
        str(nodes), str(edges) if edges else None, changed=_last_change(nodes, edges)
    )
    with st.container(horizontal=True):
        given = _choose_layout(given, key)
    return given, None


def _existing(typed: str) -> Path | None:
    if not (name := typed.strip().strip("\"'")):  # file managers copy a path with quotes
        return None
    with suppress(OSError, RuntimeError):  # too long, forbidden, or the home of no user
        if (path := Path(name).expanduser().absolute()).is_file() or path.is_dir():
            return path
    raise GraphError(f"There is no file or folder {name!r} on this computer. Give its whole path.")


def _last_change(*paths: Path | None) -> int:
    inside = (each for path in filter(None, paths) for each in (path, *path.glob("*")))
    return max(each.stat().st_mtime_ns for each in inside if each.exists())


def _upload_files(key: str) -> tuple[GraphInput, Uploads] | None:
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
    with st.container(horizontal=True):
        given = _choose_layout(GraphInput(*_choose_tables(uploads.paths)), key)
    return given, uploads


def _confirmed(given: GraphInput, key: str, model: Model | None) -> GraphInput:
    """With the columns that the visitor chose, above the rows that those give."""
    given = replace(given, model_facts=model.facts if model else ())
    given = replace(given, columns=_confirm_columns(given, key))
    tables = _preview(given, f"{key}_understood")
    with st.container(horizontal=True):
        given = _choose_kept(_choose_links(given, tables, model), tables, model)
    understood = tables.understood.head(_ROWS_SHOWN)
    show(macros("models").rows("The first rows, as they were understood", understood, _ROLES))
    return given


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
    """The encoding, the sheet, the row of column names, and whether a cell holds one label."""
    encoding = _ENCODINGS[st.selectbox("Text encoding", list(_ENCODINGS), key=f"{key}_encoding")]
    given = replace(given, encoding=encoding)
    found = _preview(given, f"{key}_first")
    if len(found.sheets) > 1:
        shown = found.sheets.index(found.sheet) if found.sheet in found.sheets else 0
        given = replace(given, sheet=st.selectbox("Sheet", found.sheets, shown))
    if found.header_row is not None:
        header_row = st.number_input(
            "Row of column names", 0, value=None, placeholder="Find it", help="0 if there is none."
        )
        given = replace(given, header_row=header_row)
    reading = st.selectbox("A label such as “a; b” is", list(_LABEL_READINGS))
    return replace(given, labels=_LABEL_READINGS[reading])


def _choose_links(given: GraphInput, tables: Preview, model: Model | None) -> GraphInput:
    """The type, weight and direction of links, where there are any."""
    if tables.edges is None and not tables.columns.links:
        return given
    chosen: dict[str, Any] = {}
    for role, label in _LINK_ROLES.items() if tables.link_attributes else ():
        chosen[role] = _column_menu(
            label, _options(tables.link_attributes), getattr(tables.columns, role)
        )
    way = st.selectbox(
        "Direction",
        list(_DIRECTIONS),
        help="Whether a link means something else from its source than from its target.",
        width=165,
    )
    needed = direction_for(model.bottleneck.link_weights.kinds) if model else None
    columns = replace(given.columns, **chosen)
    return replace(given, columns=columns, direction=_DIRECTIONS[way] or needed)


def _choose_kept(given: GraphInput, tables: Preview, model: Model | None) -> GraphInput:
    """No column without a role is read unless it is chosen here."""
    spare, facts = [name for name in tables.spare if name not in tables.columns.facts], []
    if model is None and spare:
        facts = st.multiselect(
            "Columns as concepts",
            spare,
            placeholder="None",
            help="Their values become concepts, as “priority is High”. New rows need them too.",
            width=215,
        )
    in_use = [name for role in ("title", "text", "label") for name in tables.columns.names(role)]
    if not (offered := spare + in_use * (model is not None)):
        return given
    carry = st.multiselect(
        "Columns to keep",
        list(dict.fromkeys(offered)),
        placeholder="None",
        help="The model does not read them. They stand beside downloaded predictions"
        + ("." if model else ", and slice the Overview."),
        width=215,
    )
    return replace(given, columns=replace(given.columns, facts=tuple(facts), carry=tuple(carry)))


def _preview(given: GraphInput, key: str) -> Preview:
    if st.session_state.get(f"{key}_preview", (None,))[0] != given:
        seen = preview_with(given.source, given.edges, given.options)
        st.session_state[f"{key}_preview"] = given, seen
    tables: Preview = st.session_state[f"{key}_preview"][1]
    return tables


def _confirm_columns(given: GraphInput, key: str) -> Columns:
    """Exactly what the menus show: a role that shows "none" is not read from any column."""
    tables = _preview(given, key)
    # Where no text was recognised, the visitor needs the file's own columns to choose from.
    is_puzzling = not (tables.columns.text or tables.columns.title)
    with st.expander("The first rows as they are in the file", expanded=is_puzzling):
        show(macros("models").rows("Nodes", tables.nodes.head(_ROWS_SHOWN)))
        if tables.edges is not None:
            show(macros("models").rows("Links", tables.edges.head(2)))
    row, chosen = st.container(horizontal=True), {}
    for role, label in _ROLES.items():
        table = tables.edges if role in ("source", "target") else tables.nodes
        if table is None:
            continue
        options = _options(table.columns)
        guess = getattr(tables.columns, role)
        if isinstance(guess, tuple):  # labels or links that are spread over columns
            options[" + ".join(guess)] = guess
        if role == "split" and guess is None and (masks := _mask_columns(tables)):
            options[f"masks: {', '.join(masks)}"] = None  # only recognition reads those
        with row:
            chosen[role] = _column_menu(label, options, guess)
    return Columns(**chosen)


def _options(names: Iterable[str]) -> dict[str, Any]:
    return {"none": ""} | {f"“{name}”" if name == "none" else name: name for name in names}


def _column_menu(label: str, options: dict[str, Any], guess: object) -> Any:
    values = list(options.values())
    index = values.index(guess) if guess in values else 0
    return options[st.selectbox(label, list(options), index, width=150)]


def _mask_columns(tables: Preview) -> list[str]:
    from gcb.readers.splits import mask_columns
    from gcb.readers.table import Table

    return list(mask_columns(Table("nodes", tables.nodes)))
