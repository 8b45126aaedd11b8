"""Reading a graph from files or by name. Importing this loads no table library."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gcb.errors import GraphError
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns

if TYPE_CHECKING:
    import pandas as pd

    from gcb.readers.table import Tables

NAMED_GRAPHS = ("demo", "cora", "citeseer")
PREVIEW_ROWS = 20
_ROWS_TO_RECOGNISE = 2_000  # some columns are told apart by their values


@dataclass(frozen=True, eq=False)
class Preview:
    """The first rows of a graph's tables, as text, and the columns that were recognised."""

    nodes: "pd.DataFrame"
    edges: "pd.DataFrame | None"
    columns: Columns  # None where no column fits, or several do


def read_graph(
    source: str | Path,
    edges: str | Path | None = None,
    *,
    columns: Columns | None = None,
    class_names: Mapping[str, str] | None = None,
    encoding: str | None = None,
) -> Graph:
    """Read a folder, a zip, a file, or one of NAMED_GRAPHS. `Graph.report` says what was found.

    edges: an edge table that lies elsewhere.
    columns: the names of columns that are not named as usual.
    class_names: names for labels, such as {"0": "Theory"}.
    encoding: of text files that are not Unicode, such as "cp1252".
    """
    import pyarrow

    from gcb.readers.assembly import assemble

    name, tables = _load(source, edges, columns or Columns(), encoding, None)
    graph = assemble(tables, name, columns, class_names)
    del tables
    pyarrow.default_memory_pool().release_unused()  # training needs the room that they took
    return graph


def preview(
    source: str | Path, edges: str | Path | None = None, *, encoding: str | None = None
) -> Preview:
    """A first look, for confirming the columns. Missing or ambiguous ones are no error here."""
    from gcb.readers.recognition import recognise

    _, tables = _load(source, edges, Columns(), encoding, _ROWS_TO_RECOGNISE)
    return Preview(
        tables.nodes.head(PREVIEW_ROWS),
        None if tables.edges is None else tables.edges.head(PREVIEW_ROWS),
        recognise(tables, Columns()).columns,
    )


def _load(
    source: str | Path,
    edges: str | Path | None,
    columns: Columns,
    encoding: str | None,
    most: int | None,
) -> tuple[str, "Tables"]:
    from gcb.readers.formats.files import Options
    from gcb.readers.sources import read_edges, read_tables

    try:
        options = Options(columns, codecs.lookup(encoding).name if encoding else None)
    except LookupError:
        raise GraphError(
            f"{encoding!r} is not an encoding. Usual ones are utf-8, utf-16, cp1252 and shift_jis."
        ) from None
    path = Path(source).expanduser()
    edge_path = None if edges is None else Path(edges).expanduser()
    if str(source) and path.exists():
        return _name_of(path), read_tables(path, edge_path, options, most)

    name = str(source).lower()
    if name not in NAMED_GRAPHS:
        raise GraphError(
            f"There is no file or folder {str(source)!r}, and it is not one of the named graphs "
            f"({', '.join(NAMED_GRAPHS)})."
        )
    tables = _named_tables(name)
    if edge_path is not None:
        tables = replace(tables, edges=read_edges(edge_path, options, most))
    return name, tables


def _named_tables(name: str) -> "Tables":
    if name == "demo":
        from gcb.readers.demo import demo_tables

        return demo_tables()
    from gcb.readers.named import citeseer_tables, cora_tables

    return cora_tables() if name == "cora" else citeseer_tables()


def _name_of(path: Path) -> str:
    path = path.resolve() if path.name in ("", "..") else path.absolute()
    if path.is_dir():
        return path.name or "graph"
    return path.parent.name or path.stem if path.stem.lower() == "nodes" else path.stem
