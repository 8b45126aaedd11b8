"""From a node table and an edge table to a Graph, with a report of what was found and done."""

from collections.abc import Mapping
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.graph import Graph, undirected
from gcb.readers.columns import NODE_ROLES, Columns
from gcb.readers.ids import node_ids, without_point_zero
from gcb.readers.labels import mask_columns, read_labels, read_split, spelling_key
from gcb.readers.links import Links, ends_in_column, ends_in_table, resolve
from gcb.readers.lists import keywords_in
from gcb.readers.recognition import Roles, recognise
from gcb.readers.report import findings, overview
from gcb.readers.table import BATCH_ROWS, NO_VALUE, Table, Tables
from gcb.wording import counted, listed

_TOTALS = ("total", "total:", "totals", "grandtotal")


def assemble(
    tables: Tables, name: str, chosen: Columns | None, class_names: Mapping[str, str] | None
) -> Graph:
    """Raises for what would make any use wrong; what stops only training becomes an obstacle."""
    chosen = chosen or Columns()
    if len(tables.nodes) > limits.MAX_NODES:
        raise GraphError(limits.too_many(tables.nodes.name, limits.MAX_NODES, "nodes"))
    roles = recognise(tables, chosen)
    columns = _settled(roles)
    every_row = _data_rows(tables.nodes, columns)
    every_id = _ids(every_row, columns.id)
    nodes, ids = _each_node_once(every_row, every_id, columns)
    links = _links(roles, every_row, every_id, nodes, ids)
    pa.default_memory_pool().release_unused()  # before the texts are copied into Python
    labels = read_labels(nodes.text(columns.label), class_names or {})

    obstacles = [] if columns.label else [roles.doubt("label")]
    obstacles += [roles.doubt("split")] if len(roles.found["split"]) > 1 else []
    try:
        split = None if chosen.split == "" else read_split(nodes, columns.split)
    except GraphError as error:
        split = None
        obstacles.append(str(error))

    graph = Graph(
        ids=ids.tolist(),
        titles=_prose(nodes, columns.title),
        texts=_prose(nodes, columns.text),
        labels=labels.of_node,
        classes=labels.classes,
        edges=links.edges,
        split=split,
        keywords=keywords_in(nodes.text(columns.keywords)) if columns.keywords else None,
        name=name,
        outside_links=links.outside,
        obstacles=(*obstacles, *links.obstacles),
    )
    repeats = len(every_row) - len(nodes)
    report = (
        overview(graph),
        *_column_notes(nodes, columns),
        *tables.notes,
        *nodes.notes,
        *(tables.edges.notes if tables.edges is not None else ()),
        *([f"Dropped {counted(repeats, 'repeated row')} of {nodes.name}."] if repeats else []),
        *labels.notes,
        *links.notes,
        *findings(graph),
    )
    return replace(graph, report=report)


def _settled(roles: Roles) -> Columns:
    found = roles.found
    if found["text"] or not found["title"]:
        roles.require("text")
    if found["links"] or roles.tables.edges is not None:
        roles.require("id")
    for role in ("id", "title", "links"):
        if found[role]:
            roles.require(role)
    columns = roles.columns
    if columns.label and columns.label in (columns.text, columns.title):
        raise GraphError(
            f"The column {columns.label!r} cannot be both the label and text that the model reads: "
            "it would give the answer away. Choose another column for one of them."
        )
    return columns


def _data_rows(table: Table, columns: Columns) -> Table:
    """Without empty rows, a row of totals, and the header where joined files repeat it."""
    used = [name for name in (columns.id, columns.title, columns.text, columns.label) if name]
    empty, header = np.ones(len(table), bool), np.full(len(table), len(used) > 1)
    for name in used:
        cells = table.text(name)
        empty &= (cells == "").to_numpy()
        header &= (cells == name).to_numpy()
    if len(filled := np.flatnonzero(~empty)):
        last = replace(table, frame=table.frame.iloc[filled[-1:]])
        id_, title, text = (last.text(n).iloc[0] for n in (columns.id, columns.title, columns.text))
        empty[filled[-1]] = not text and spelling_key(id_ + title) in _TOTALS
    if (empty | header).all():
        raise GraphError(f"{table.name} has column names but no nodes. Add a row for each node.")
    return _only(table, ~(empty | header))


def _only(table: Table, kept: np.ndarray) -> Table:
    return table if kept.all() else replace(table, frame=table.frame[kept])


def _ids(table: Table, column: str | None) -> pd.Series:
    if column is None:  # not bare numbers, which a model's stored nodes may have
        return pd.Series([f"row-{n + 1}" for n in range(len(table))], table.frame.index, "str")
    ids = node_ids(table, column)
    if len(missing := ids.index[ids == ""]):
        raise GraphError(
            f"{table.name}, {table.unit} {missing[0]}: the id (column {column!r}) is empty, as on "
            f"{counted(len(missing), table.unit)} in all. Give each node an id, or delete the row."
        )
    return ids


def _each_node_once(table: Table, ids: pd.Series, columns: Columns) -> tuple[Table, pd.Series]:
    repeated = ids.duplicated(keep=False).to_numpy()
    if not repeated.any():
        return table, ids
    copies, their_ids = _only(table, repeated), ids[repeated]
    for role in ("text", "title", "label", "split"):
        cells = copies.text(getattr(columns, role))
        if role in ("label", "split"):
            cells = without_point_zero(cells).map(spelling_key)
        differs = cells != cells.groupby(their_ids).transform("first")
        if differs.any():
            second = differs.idxmax()
            first = (their_ids == their_ids[second]).idxmax()
            raise GraphError(
                f"{table.name}: id {their_ids[second]!r} is on {table.unit}s {first} and {second} "
                f"with different {role}s. Give each node its own id, or name another column than "
                f"{columns.id!r} with --id-column."
            )
    kept = ~ids.duplicated().to_numpy()
    return _only(table, kept), ids[kept]


def _prose(table: Table, column: str | None) -> list[str]:
    texts: list[str] = []
    for start in range(0, len(table), BATCH_ROWS):  # a whole column would be held a third time
        cells = replace(table, frame=table.frame.iloc[start : start + BATCH_ROWS]).text(column)
        lengths = cells.str.len()
        if lengths.max() > limits.MAX_TEXT_LENGTH:
            raise GraphError(
                f"{table.name}, {table.unit} {lengths.idxmax()}: {column!r} has {lengths.max():,} "
                f"characters, and the limit is {limits.MAX_TEXT_LENGTH:,}. Shorten or divide it."
            )
        texts += ["" if cell in NO_VALUE else cell for cell in cells.tolist()]
    return texts


def _links(
    roles: Roles, every_row: Table, every_id: pd.Series, nodes: Table, ids: pd.Series
) -> Links:
    found = []
    edges, column = roles.tables.edges, roles.columns.links
    if edges is not None:
        own = roles.tables.edges_name_column
        names = ids if own in (None, roles.columns.id) else nodes.text(own)
        ends = ends_in_table(edges, roles.require("source"), roles.require("target"), names)
        remedy = (
            "Check that the two tables belong together, or name the right columns with "
            "--id-column, --source-column and --target-column."
        )
        links = resolve(ends, names, edges, remedy)
        if len(ends[0]) > len(edges):
            note = f"{edges.name} has no column names, so its first row was read as an edge."
            links = replace(links, notes=(note, *links.notes))
        found.append(links)
    if column is not None:
        ends = ends_in_column(every_row.text(column), every_id)
        remedy = f'If {column!r} does not hold ids of nodes, ignore it with --links-column "".'
        found.append(resolve(ends, ids, nodes, remedy))
    if len(found) < 2:
        return found[0] if found else Links()
    first, second = found
    return Links(
        undirected(np.concatenate([first.edges, second.edges])),
        sorted({*first.outside, *second.outside}),
        first.notes + second.notes,
        first.obstacles + second.obstacles,
    )


def _column_notes(nodes: Table, columns: Columns) -> list[str]:
    roles = {role: name for role, name in asdict(columns).items() if name}
    renamed = [
        f"{name!r} as the {role}"
        for role, name in roles.items()
        if role in NODE_ROLES and name.lower() != role
    ]
    notes = [f"Read {', '.join(renamed)}."] if renamed else []
    if columns.id is None:
        notes.append("There is no id column, so the nodes are called row-1, row-2 and so on.")
    used = {*roles.values(), *(() if columns.split else mask_columns(nodes))}
    if unused := [name for name in nodes.named_columns if name not in used]:
        notes.append(f"Columns not used: {listed(unused, 8)}.")
    return notes
