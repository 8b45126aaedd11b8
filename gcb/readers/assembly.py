"""From a node table and an edge table to a Graph, with a report of what was found and done."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.graph import Graph
from gcb.readers.cleaning import NO_VALUE
from gcb.readers.columns import ranked
from gcb.readers.ids import node_ids, without_point_zero
from gcb.readers.kept_columns import read_cells
from gcb.readers.label_columns import joined_cells, label_cells
from gcb.readers.labels import read_labels, spelling_key
from gcb.readers.listed_links import links_from
from gcb.readers.lists import keywords_in
from gcb.readers.options import Options
from gcb.readers.recognition import Roles, recognise
from gcb.readers.report import column_notes, findings, overview
from gcb.readers.splits import read_split
from gcb.readers.table import BATCH_ROWS, Table, Tables
from gcb.readers.table_links import in_edge_table, in_link_columns
from gcb.wording import counted, listed

_TOTALS = ("total", "total:", "totals", "grandtotal")
_NO_NODES = "{} has column names but no nodes. Add a row for each node."


def assemble(tables: Tables, name: str, options: Options) -> Graph:
    """Raises for what would make any use wrong; what stops only training becomes an obstacle."""
    if tables.nodes.doubt:
        raise GraphError(tables.nodes.doubt)
    if len(tables.nodes) > limits.MAX_NODES:
        raise GraphError(limits.too_many(tables.nodes.name, limits.MAX_NODES, "nodes"))
    if not len(tables.nodes):
        raise GraphError(_NO_NODES.format(tables.nodes.name))
    roles = recognise(tables, options)
    _require_settled(roles)
    _require_label_apart(roles, options)
    every_row = _data_rows(tables.nodes, roles)
    every_id = _ids(every_row, roles.one("id"))
    nodes, ids = _each_node_once(every_row, every_id, roles, options)
    lists = in_edge_table(roles, nodes, ids)
    lists += in_link_columns(roles, every_row, every_id, ids)
    links = links_from(lists, len(ids), options.direction)
    del lists
    pa.default_memory_pool().release_unused()  # before the texts are copied into Python
    is_row_per_label = options.labels == "several" and len(nodes) < len(every_row)
    cells = label_cells(every_row if is_row_per_label else nodes, roles.every("label"))
    labels = read_labels(cells, options.class_names, options.labels)
    if is_row_per_label:
        labels = labels.gathered(pd.factorize(every_id)[0])

    obstacles = [] if roles.one("label") else [roles.doubt("label")]
    obstacles += [roles.doubt("split")] if len(roles.found["split"]) > 1 else []
    try:
        split = None if options.columns.split == "" else read_split(nodes, roles.one("split"))
    except GraphError as error:
        split = None
        obstacles.append(str(error))

    kept = roles.kept.facts | roles.kept.carried
    graph = Graph(
        ids=ids.tolist(),
        titles=_prose(nodes, roles.one("title")),
        texts=_prose(nodes, roles.one("text")),
        labels=labels.of_node,
        label_sets=labels.sets,
        classes=labels.classes,
        edges=links.edges,
        arcs=links.arcs,
        split=split,
        keywords=_keywords(nodes, roles.every("keywords")),
        columns={name: read_cells(nodes, column) for name, column in kept.items()},
        facts=tuple(roles.kept.facts),
        name=name,
        outside_links=links.outside,
        obstacles=(*obstacles, *labels.obstacles, *links.obstacles),
        why_unlabelled="" if roles.one("label") else obstacles[0],
    )
    repeats = 0 if is_row_per_label else len(every_row) - len(nodes)
    report = (
        overview(graph),
        *column_notes(roles),
        *tables.notes,
        *nodes.notes,
        *(tables.edges.notes if tables.edges is not None else ()),
        *([f"Dropped {counted(repeats, 'repeated row')} of {nodes.name}."] if repeats else []),
        *labels.notes,
        *links.notes,
        *findings(graph),
    )
    return replace(graph, report=report)


def _require_settled(roles: Roles) -> None:
    found = roles.found
    if found["text"] or not found["title"]:
        roles.require("text")
    if found["links"] or roles.tables.edges is not None:
        roles.require("id")
    for role in ("id", "title", "links"):
        if found[role]:
            roles.require(role)
    if both := [name for name in roles.every("label") if name in found["text"] + found["title"]]:
        raise GraphError(
            f"The column {listed(both)} cannot be both the label and text that the model reads: "
            "it would give the answer away. Choose another column for one of them."
        )


def _require_label_apart(roles: Roles, options: Options) -> None:
    facts = roles.kept.facts
    both = [column for column in facts.values() if column in roles.every("label")]
    if options.columns.label is None:  # or another column would quietly become the label
        both += ranked(facts.keys() - set(options.model_facts), "label")[0]
    if both:
        raise GraphError(
            f"The column {listed(both)} cannot be both the label and a fact: it would give the "
            "answer away. Leave it out of the facts, or name another label with --label-column."
        )


def _data_rows(table: Table, roles: Roles) -> Table:
    """Without empty rows, a row of totals, and the header where joined files repeat it."""
    used = [name for role in ("id", "title", "text", "label") if (name := roles.one(role))]
    empty, header = np.ones(len(table), bool), np.full(len(table), len(used) > 1)
    for name in used:
        cells = table.brief(name)
        empty &= (cells == "").to_numpy()
        header &= (cells == name).to_numpy()
    if len(filled := np.flatnonzero(~empty)):
        last = table.rows(filled[-1:])
        id_, title, text = (last.brief(roles.one(r)).iloc[0] for r in ("id", "title", "text"))
        empty[filled[-1]] = not text and spelling_key(id_ + title) in _TOTALS
    if (empty | header).all():
        raise GraphError(_NO_NODES.format(table.name))
    return _only(table, ~(empty | header))


def _only(table: Table, kept: np.ndarray) -> Table:
    return table if kept.all() else table.rows(kept)


def _ids(table: Table, column: str | None) -> pd.Series:
    if column is None:  # not bare numbers, which a model's stored nodes may have
        return pd.Series([f"row-{n + 1}" for n in range(len(table))], table.frame.index, "str")
    ids = node_ids(table, column)
    if len(missing := ids.index[ids == ""]):
        raise GraphError(
            f"{table.place(missing[0])}: the id (column {column!r}) is empty, as on "
            f"{counted(len(missing), table.unit)} in all. Give each node an id, or delete the row."
        )
    return ids


def _each_node_once(
    table: Table, ids: pd.Series, roles: Roles, options: Options
) -> tuple[Table, pd.Series]:
    repeated = ids.duplicated(keep=False).to_numpy()
    if not repeated.any():
        return table, ids
    copies, their_ids = _only(table, repeated), ids[repeated]
    for role in ("text", "title", "split", *(["label"] * (options.labels != "several"))):
        cells = (
            label_cells(copies, roles.every(role))
            if role == "label"
            else copies.brief(roles.one(role))
        )
        if role in ("label", "split"):
            cells = without_point_zero(cells).map(spelling_key)
        differs = cells != cells.groupby(their_ids).transform("first")
        if differs.any():
            second = differs.idxmax()
            first = (their_ids == their_ids[second]).idxmax()
            places = f"{table.unit}s {first} and {second}"
            if table.parts:
                places = f"{table.place(first)} and {table.place(second)}"
            remedy = f'name another column than {roles.one("id")!r}, or "", with --id-column'
            if role == "label":
                remedy = "say --labels several if each row gives a node one more label"
            raise GraphError(
                f"{table.name}: id {their_ids[second]!r} is on {places} with different {role}s. "
                f"Give each node its own id, or {remedy}."
            )
    for column in roles.kept.facts.values():
        codes = pd.Series(read_cells(copies, column).codes, their_ids.index)
        if (differs := codes != codes.groupby(their_ids).transform("first")).any():
            raise GraphError(
                f"{table.place(differs.idxmax())}: id {their_ids[differs.idxmax()]!r} has another "
                f"{column!r} than further up. Give each node one, or list several in one cell."
            )
    kept = ~ids.duplicated().to_numpy()
    return _only(table, kept), ids[kept]


def _prose(table: Table, column: str | None) -> list[str]:
    if column is not None and isinstance(table.frame[column].dtype, pd.CategoricalDtype):
        distinct, codes = table.distinct(column)
        _require_short(
            pd.Series(np.array(list(map(len, distinct)))[codes], table.frame.index), table, column
        )
        distinct = ["" if text in NO_VALUE else text for text in distinct]
        return [distinct[code] for code in codes.tolist()]
    texts: list[str] = []
    for start in range(0, len(table), BATCH_ROWS):  # a whole column would be held a third time
        cells = table.rows(slice(start, start + BATCH_ROWS)).text(column)
        _require_short(cells.str.len(), table, column)
        texts += ["" if cell in NO_VALUE else cell for cell in cells.tolist()]
    return texts


def _require_short(lengths: pd.Series, table: Table, column: str | None) -> None:
    if lengths.max() > limits.MAX_TEXT_LENGTH:
        raise GraphError(
            f"{table.place(lengths.idxmax())}: {column!r} has {lengths.max():,} characters, and "
            f"the limit is {limits.MAX_TEXT_LENGTH:,}. Shorten or divide it."
        )


def _keywords(table: Table, columns: list[str]) -> list[tuple[str, ...]] | None:
    if not columns:
        return None
    cells = [table.text(column) for column in columns]
    return keywords_in(cells[0] if len(cells) == 1 else joined_cells(cells))
