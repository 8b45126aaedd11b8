"""Reading a graph from files or by name. Importing this loads no table library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gcb.errors import GraphError
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.options import Direction, LabelMode, Options

if TYPE_CHECKING:
    import pandas as pd

    from gcb.readers.table import Tables

NAMED_GRAPHS = ("demo", "cora", "citeseer")
PREVIEW_ROWS = 20
_ROWS_TO_RECOGNISE = 2_000  # some columns are told apart by their values


@dataclass(frozen=True, eq=False)
class Preview:
    """The first rows of a graph's tables, as text, and how they were understood."""

    nodes: "pd.DataFrame"
    edges: "pd.DataFrame | None"
    columns: Columns  # None where no column fits, or several do
    understood: "pd.DataFrame"  # the same nodes, with a column for each role that was found
    spare: tuple[str, ...]  # the nodes' columns without a role: what may be facts, or carried
    link_attributes: tuple[str, ...]  # the edges' columns that may be the type or the weight
    sheets: tuple[str, ...]  # what `sheet` may be
    sheet: str | None  # the one that is shown
    header_row: int | None  # as it was found; 0 for none, and None if the format has no such row
    doubt: str | None  # what `read_graph` would ask about the sheet or the header


def read_graph(
    source: str | Path,
    edges: str | Path | None = None,
    *,
    columns: Columns | None = None,
    facts: Sequence[str] = (),
    carry: Sequence[str] = (),
    class_names: Mapping[str, str] | None = None,
    labels: LabelMode | None = None,
    direction: Direction | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Graph:
    """Read a folder, an archive, a file, or one of NAMED_GRAPHS; `Graph.report` says how.

    edges: an edge table that lies elsewhere.
    columns: the names of columns that are not recognised.
    facts: columns whose cells become concepts. For a model's new rows, give `model.facts`.
    carry: columns that are only kept, to slice the Overview and to stand beside predictions.
    class_names: names for labels, such as {"0": "Theory"}.
    labels: "one" or "several" to a node; by default, as the values show.
    direction: "directed" or "undirected" links; by default, as their types or the format show.
    encoding: of text files that are not Unicode, such as "cp1252".
    sheet: the node table, among a workbook's sheets, a folder's files or a JSON file's lists.
    header_row: the node table's row of column names, counted from 1; 0 if it has none.
    """
    chosen = columns or Columns()
    facts, carry = chosen.names("facts") + _names(facts), chosen.names("carry") + _names(carry)
    options = Options(
        columns=replace(chosen, facts=facts, carry=carry),
        class_names=class_names or {},
        labels=labels,
        direction=direction,
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
    )
    return read_with_files(source, edges, options)[0]


def _names(given: Sequence[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def read_with_files(
    source: str | Path, edges: str | Path | None, options: Options
) -> tuple[Graph, tuple[Path, ...]]:
    """`read_graph`, and the files that the graph came from."""
    import pyarrow

    from gcb.readers.assembly import assemble

    name, tables = _load(source, edges, options, None)
    graph, files = assemble(tables, name, options), tables.files
    del tables
    pyarrow.default_memory_pool().release_unused()  # training needs the room that they took
    return graph, files


def preview(
    source: str | Path,
    edges: str | Path | None = None,
    *,
    columns: Columns | None = None,
    labels: LabelMode | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
) -> Preview:
    """A first look, with `read_graph`'s arguments. What it would ask about is no error here."""
    options = Options(
        columns=columns or Columns(),
        labels=labels,
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
    )
    return preview_with(source, edges, options)


def preview_with(source: str | Path, edges: str | Path | None, options: Options) -> Preview:
    """`preview`, with its options as one."""
    from gcb.readers.recognition import recognise
    from gcb.readers.table_links import detail_choices
    from gcb.readers.understood import as_understood

    _, tables = _load(source, edges, options, _ROWS_TO_RECOGNISE)
    roles = recognise(tables, options)
    attributes, details = detail_choices(roles)
    later = {repeat for name in roles.spare for repeat in tables.nodes.repeats_of(name)[1:]}
    return Preview(
        nodes=tables.nodes.head(PREVIEW_ROWS),
        edges=None if tables.edges is None else tables.edges.head(PREVIEW_ROWS),
        columns=replace(
            roles.columns,
            link_type=details.type,
            link_weight=details.weight,
            facts=tuple(roles.kept.facts.values()),
            carry=tuple(roles.kept.carried.values()),
        ),
        spare=tuple(name for name in roles.spare if name not in later),
        link_attributes=attributes,
        understood=as_understood(roles, options, PREVIEW_ROWS),
        sheets=tables.sheets,
        sheet=tables.sheet,
        header_row=tables.nodes.header_row,
        doubt=tables.nodes.doubt,
    )


def _load(
    source: str | Path, edges: str | Path | None, options: Options, most: int | None
) -> tuple[str, "Tables"]:
    from gcb.readers.single_table import with_edges_apart
    from gcb.readers.sources import read_edges, read_tables

    path = Path(source).expanduser()
    if str(source) and path.exists():
        name, tables = name_of(path), read_tables(path, options, most, with_edges=edges is None)
    elif (name := str(source).lower()) in NAMED_GRAPHS:
        tables = _named_tables(name)
    else:
        raise GraphError(
            f"There is no file or folder {str(source)!r}, and it is not one of the named graphs "
            f"({', '.join(NAMED_GRAPHS)})."
        )
    if edges is None:
        return name, with_edges_apart(tables, options.columns)
    table, files = read_edges(Path(edges).expanduser(), options, most)
    given = table if table.columns else None
    return name, replace(tables, edges=given, edges_name_column=None, files=tables.files + files)


def _named_tables(name: str) -> "Tables":
    if name == "demo":
        from gcb.readers.demo import demo_tables

        return demo_tables()
    from gcb.readers.named import citeseer_tables, cora_tables

    return cora_tables() if name == "cora" else citeseer_tables()


def name_of(path: Path) -> str:
    """What a graph from this file or folder is called."""
    from gcb.readers.unpacking import plain_name

    path = path.resolve() if path.name in ("", "..") else path.absolute()
    if path.is_dir():
        return path.name or "graph"
    stem = plain_name(path).stem
    return path.parent.name or stem if stem.lower() == "nodes" else stem
