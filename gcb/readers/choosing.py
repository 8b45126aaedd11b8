"""Choosing the node table and the edge table among a source's sheets, and reading them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.columns import EDGE_ROLES, Columns, best_named, name_key
from gcb.readers.headers import with_header_settled
from gcb.readers.link_columns import share_of_ids
from gcb.readers.options import Options
from gcb.readers.parts import with_parts_joined
from gcb.readers.profiles import Profiles
from gcb.readers.sheets import Request, Sheet
from gcb.readers.table import Table, Tables
from gcb.wording import listed

_USUAL_TITLES = {
    "node": ("nodes", r".*\b(nodes?|vertices|nodelist)\b.*"),
    "edge": (
        "edges",
        r".*\b(edges?|links|edgelist|adjacency|adjlist|relationships|citations|cites)\b.*",
    ),
}
_ROWS_TO_TELL = 50
_FEWEST_ROWS = 5  # fewer rows of prose under unknown names are notes, not nodes


def titled(kind: str, titles: Sequence[str]) -> list[int]:
    """The positions of the titles that best say "node" or "edge"."""
    keys = [name_key(title) for title in titles]
    matches = (
        [n for n, key in enumerate(keys) if re.fullmatch(p, key)] for p in _USUAL_TITLES[kind]
    )
    return next(filter(None, matches), [])


def graph_tables(
    sheets: list[Sheet], name: str, options: Options, most: int | None, *, with_edges: bool
) -> Tables:
    """Where several sheets could be the nodes, the first is read, with a doubt."""
    whole = with_parts_joined(sheets, options)
    asked = _asked_for(options.sheet, [*whole, *sheets], name) if options.sheet else None
    rest = [sheet for sheet in whole if sheet is not asked]
    edge_sheets = _fitting("edge", rest, options) if len(whole) > 1 else []
    others = [sheet for sheet in whole if sheet not in edge_sheets]
    fitting = (
        [asked] if asked else others if len(others) == 1 else _fitting("node", others, options)
    )
    if not whole:
        raise GraphError(f"{name} has no visible sheet. Name a hidden one with --sheet.")
    chosen = (fitting or others or whole)[0]

    nodes = chosen.read(Request(most or limits.MAX_NODES + 1, options.header_row))
    if options.header_row and nodes.header_row is None and nodes.columns:
        raise GraphError(f"{nodes.name} names its own columns; leave out --header-row.")
    nodes = with_header_settled(nodes, options.columns, options.header_row)
    if len(fitting) != 1:
        nodes = replace(nodes, doubt=_which_sheet(name, fitting, whole))
    elif not nodes.columns:
        raise GraphError(f"{nodes.name} is empty. Export it again.")

    if with_edges and not edge_sheets:
        edge_sheets = [s for s in others if s is not chosen and _pairs_ids(s, nodes, options)]
        others = [sheet for sheet in others if sheet not in edge_sheets]
    edge_sheet = _only(edge_sheets, name) if with_edges else None
    edges = None if edge_sheet is None else _read_edges(edge_sheet, most)
    unread = [sheet.name for sheet in others if sheet is not chosen]
    return Tables(
        nodes,
        edges if edges is not None and edges.columns else None,
        (f"Not read: {listed(unread)}.",) if unread else (),
        files=(*chosen.files, *(edge_sheet.files if edge_sheet else ())),
        sheets=tuple(dict.fromkeys(sheet.title for sheet in [*whole, *sheets])),
        sheet=chosen.title,
        is_sample=most is not None and len(nodes) >= most,
    )


def edge_table(sheets: list[Sheet], name: str, options: Options, most: int | None) -> Table:
    """The one edge table among the sheets of a file that was named for its edges."""
    sheet = _only(sheets if len(sheets) == 1 else _fitting("edge", sheets, options), name)
    if sheet is None:
        raise GraphError(f"{name} has no sheet of edges. Call that sheet 'edges'.")
    return _read_edges(sheet, most)


def _asked_for(title: str, sheets: list[Sheet], name: str) -> Sheet:
    exact = [sheet for sheet in sheets if title in (sheet.title, sheet.name)]
    loose = [
        sheet for sheet in sheets if sheet.title.strip().casefold() == title.strip().casefold()
    ]
    if not (exact or loose):
        titles = listed(dict.fromkeys(sheet.title for sheet in sheets), 30)
        raise GraphError(f"{name} has no sheet {title!r}; it has {titles}. Name one with --sheet.")
    return (exact or loose)[0]


def _which_sheet(name: str, fitting: list[Sheet], sheets: list[Sheet]) -> str:
    titles = [sheet.title for sheet in fitting or sheets]
    if len(set(titles)) < len(titles):
        found = listed((sheet.name for sheet in fitting or sheets), 10)
        return f"{name} has several node tables: {found}. Keep one, or name that file."
    cause = "several node tables:" if fitting else "no table that is clearly the nodes, among"
    return f"{name} has {cause} {listed(titles, 10)}. Name the right one with --sheet."


def _only(edge_sheets: list[Sheet], name: str) -> Sheet | None:
    if len(edge_sheets) > 1:
        raise GraphError(
            f"{name} has several edge tables: {listed((s.name for s in edge_sheets), 10)}. Keep "
            "one, call it 'edges', or name its file with --edges."
        )
    return edge_sheets[0] if edge_sheets else None


def _read_edges(sheet: Sheet, most: int | None) -> Table:
    table = sheet.read(Request(most or limits.MAX_EDGES + 1, of_edges=True))
    if len(table) > limits.MAX_EDGES:
        raise GraphError(limits.too_many(table.name, limits.MAX_EDGES, "edges"))
    return table


def _fitting(kind: str, sheets: list[Sheet], options: Options) -> list[Sheet]:
    """The node or edge tables, by their titles or else by their columns."""
    if positions := titled(kind, [sheet.title for sheet in sheets]):
        return [sheets[position] for position in positions]
    return [sheet for sheet in sheets if _kind_of(sheet, options, kind) == kind]


def _kind_of(sheet: Sheet, options: Options, sought: str) -> str | None:
    try:
        table = sheet.read(Request(_ROWS_TO_TELL, options.header_row if sought == "node" else None))
    except GraphError:  # not a table
        return None
    chosen = options.columns
    is_worded = any(_has(table, role, chosen) for role in ("text", "title"))
    if all(_has(table, role, chosen) for role in EDGE_ROLES) and not (
        is_worded and _has(table, "label", chosen) and _has(table, "id", chosen)
    ):
        return "edge"
    keys = set(map(name_key, table.columns))
    asked = [name for role in ("id", "title", "text", "label") for name in chosen.names(role)]
    if not keys >= set(map(name_key, asked)):
        return None
    profiles = Profiles(table)
    is_table = len(table) >= _FEWEST_ROWS and len(table.named_columns) > 1
    has_prose = is_table and any(profiles[name].is_prose for name in table.columns)
    return "node" if is_worded or has_prose else None


def _pairs_ids(sheet: Sheet, nodes: Table, options: Options) -> bool:
    """Whether two of its columns hold different ids of nodes. Bare numbers would by chance."""
    named = [name for name in options.columns.names("id") if name in nodes.columns]
    try:
        table = sheet.read(Request(_ROWS_TO_TELL, of_edges=True))
    except GraphError:  # not a table
        return False
    profiles = Profiles(table)
    cells = [profiles[name] for name in table.columns if not profiles[name].is_whole]
    if len(cells) < 2 or not (columns := named or best_named(nodes.columns, "id")):
        return False
    ids = nodes.names(columns[0])
    ends = [each.cells for each in cells if share_of_ids(each.values, ids) >= 0.8]
    return len(ends) == 2 and not ends[0].equals(ends[1])


def _has(table: Table, role: str, chosen: Columns) -> bool:
    if getattr(chosen, role) is None:
        return bool(best_named(table.columns, role))
    return any(name_key(name) in map(name_key, table.columns) for name in chosen.names(role))
