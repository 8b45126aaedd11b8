"""The links that a graph's tables list: in the edge table, and in columns of the node table."""

import re
from dataclasses import replace

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import best_named
from gcb.readers.edge_tables import ends_in_table
from gcb.readers.link_details import DetailColumns, detail_columns, read_details
from gcb.readers.links import ends_in_column, joined_ends, resolve
from gcb.readers.listed_links import Details, Listed
from gcb.readers.lists import link_objects
from gcb.readers.recognition import Roles
from gcb.readers.table import DECLARED_DIRECTION, Table
from gcb.wording import listed


def in_edge_table(roles: Roles, nodes: Table, ids: pd.Series) -> list[Listed]:
    """One list, or none without such a table."""
    if (edges := roles.tables.edges) is None:
        if (wanted := roles.chosen.link_type or roles.chosen.link_weight) and not roles.found[
            "links"
        ]:
            raise GraphError(
                f"There is no table of edges to read the column {wanted!r} from. Add one with "
                "--edges."
            )
        return []
    own = roles.tables.edges_name_column
    names = ids if own in (None, roles.one("id")) else nodes.text(own)
    source, target = roles.require("source"), roles.require("target")
    ends, attributes, notes = ends_in_table(edges, source, target, names)
    details, more = read_details(attributes, roles.chosen)
    if details is not None and not ends[0].index.equals(attributes.frame.index):
        details = details.take(attributes.frame.index.get_indexer(ends[0].index))
    remedy = (
        "Check that the two tables belong together, or name the right columns with "
        "--id-column, --source-column and --target-column."
    )
    links = resolve(ends, details, names, edges, remedy)
    return [replace(links, notes=(*notes, *more, *links.notes))]


def detail_choices(roles: Roles) -> tuple[tuple[str, ...], DetailColumns]:
    """The edge table's columns beside the ends, and those that would be read."""
    tables, source, target = roles.tables, roles.columns.source, roles.columns.target
    if tables.edges is None or source is None or target is None:
        return (), DetailColumns(None, None, None)
    ids = tables.nodes.names(tables.edges_name_column or roles.one("id"))
    attributes = ends_in_table(tables.edges, source, target, ids)[1]
    found = detail_columns(attributes, roles.chosen)
    ways = (found.direction, DECLARED_DIRECTION)
    return tuple(name for name in attributes.columns if name not in ways), found


def in_link_columns(
    roles: Roles, every_row: Table, every_id: pd.Series, ids: pd.Series
) -> list[Listed]:
    """One list, or none without such columns. Each column is a type, from the row's node."""
    if not (columns := roles.every("links")):
        return []
    ends = [ends_in_column(every_row.names(column), every_id, ids) for column in columns]
    headers = {c: first for first in reversed(columns) for c in every_row.repeats_of(first)}
    types = [re.sub(r"\.(id|key)$", "", headers[column]) for column in columns]
    if roles.chosen.link_type == "" or (len(set(types)) == 1 and best_named(types, "links")):
        types = [""] * len(columns)
    each = zip(columns, types, ends, strict=True)
    described = [_described(every_row, c, roles, name, own.index) for c, name, (own, _) in each]
    details = Details.joined([own for own, _ in described])
    notes = dict.fromkeys(note for _, said in described for note in said)
    remedy = f'If {listed(columns)} does not hold ids of nodes, say --links-column "".'
    says_more = any(types) or notes
    links = resolve(joined_ends(ends), details if says_more else None, ids, every_row, remedy)
    links = replace(links, notes=(*notes, *links.notes))
    # Links that only their content gave away are no reason to stop.
    return [replace(links, obstacles=()) if "links" in roles.guessed else links]


def _described(
    nodes: Table, column: str, roles: Roles, name: str, rows: pd.Index
) -> tuple[Details, list[str]]:
    """A column's links, which are on `rows`, and have the type `name` unless they say another."""
    frame, cells = nodes.frame.loc[rows, roles.link_details], nodes.names(column)
    if cells.str.contains('"id"', regex=False).any():
        counts = rows.value_counts().reindex(cells.index, fill_value=0)
        pairs = zip(cells.tolist(), counts.tolist(), strict=True)
        links = [link for cell, count in pairs for link in link_objects(cell) or [{}] * count]
        frame = pd.DataFrame(links, rows, dtype="str").drop(columns="id", errors="ignore")
    if frame.empty:
        return Details.alike(len(rows), name), []
    details, notes = read_details(replace(nodes, frame=frame, header=()), roles.chosen)
    details = details or Details.alike(len(rows))
    return replace(details, names=tuple(own or name for own in details.names)), notes
