"""Nodes and edges that share one table, as graph databases and joins export them."""

from dataclasses import replace

import pandas as pd

from gcb.readers.columns import EDGE_ROLES, Columns, best_named, name_key, ranked
from gcb.readers.ids import are_among
from gcb.readers.profiles import SAMPLE_ROWS
from gcb.readers.table import Table, Tables


def with_edges_apart(tables: Tables, chosen: Columns) -> Tables:
    """A node table and an edge table in place of one that holds both."""
    table = tables.nodes
    if tables.edges is not None or "" in (chosen.source, chosen.target):
        return tables
    ends = [
        [name for name in table.columns if name_key(name) in map(name_key, chosen.names(role))]
        or best_named(table.columns, role)
        for role in EDGE_ROLES
    ]
    if not all(ends):
        return tables
    return _rows_apart(tables, ends[0][0], ends[1][0], chosen) or _ends_apart(tables) or tables


def _rows_apart(tables: Tables, source: str, target: str, chosen: Columns) -> Tables | None:
    """Some rows are nodes, and the others, which have no words of their own, are edges."""
    table = tables.nodes
    is_edge = ((table.brief(source) != "") | (table.brief(target) != "")).to_numpy()
    if is_edge.all() or not is_edge.any():
        return None
    rest, edges = table.rows(~is_edge), table.rows(is_edge)
    edge_only = [name for name in table.columns if (rest.brief(name) == "").all()]
    node_only = [name for name in table.columns if (edges.brief(name) == "").all()]
    words = [
        *chosen.names("text"),
        *(n for r in ("text", "title") for n in best_named(table.columns, r)),
    ]
    if words:
        are_edges = words[0] in node_only
    else:
        sources = edges.rows(slice(SAMPLE_ROWS)).brief(source)
        are_edges = any(are_among(sources, rest.brief(name)).mean() > 0.5 for name in node_only)
    if not are_edges:
        return None
    empty = [name for name in edge_only if name not in node_only]
    return replace(
        tables,
        nodes=replace(rest, frame=rest.frame.drop(columns=empty)),
        edges=_edge_table(edges, [source, target], node_only),
        notes=(*tables.notes, f"Read the rows with {source!r} and {target!r} as edges."),
    )


def _ends_apart(tables: Tables) -> Tables | None:
    """Each row is an edge with both its nodes: source, source_text, target, target_text."""
    table = tables.nodes
    source, target = (_fields_of_end(table, role) for role in EDGE_ROLES)
    has_words = best_named(source, "text") or best_named(source, "title")
    if source.keys() != target.keys() or "id" not in source or not has_words:
        return None
    halves = [
        pd.DataFrame({field: table.names(column) for field, column in end.items()})
        for end in (source, target)
    ]
    last = int(table.frame.index[-1]) if len(table) else 0
    nodes = pd.concat([halves[0], halves[1].set_axis(halves[1].index + last)])
    nodes = nodes[nodes["id"] != ""].drop_duplicates()
    parts = (*(table.parts or [(0, table.name)]),)
    parts += tuple((start + last, name) for start, name in parts)
    return replace(
        tables,
        nodes=replace(table, frame=nodes, header=(), parts=parts, may_be_escaped=False),
        edges=_edge_table(table, [source["id"], target["id"]], []),
        notes=(*tables.notes, "Read each row as an edge with both of its nodes."),
    )


def _edge_table(table: Table, ends: list[str], of_nodes: list[str]) -> Table:
    """The ends, and the columns that may describe the edge."""
    of_ends = [n for role in EDGE_ROLES for rank in ranked(table.columns, role) for n in rank]
    rest = [name for name in table.columns if name not in (*ends, *of_ends, *of_nodes)]
    return replace(table, frame=table.frame[[*ends, *rest]], header=(), notes=())


def _fields_of_end(table: Table, role: str) -> dict[str, str]:
    names = [name for rank in ranked(table.columns, role) for name in rank]
    return {name_key(name).partition(" ")[2] or "id": name for name in names}
