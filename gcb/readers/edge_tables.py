"""The shapes of edge tables: with or without a header, with attributes, or as adjacency lists."""

import ast
import re
from contextlib import suppress
from dataclasses import replace

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import EDGE_ROLES, Columns, asked_for, best_named, known_names, name_key
from gcb.readers.headers import without_header
from gcb.readers.ids import are_among
from gcb.readers.link_columns import share_of_ids
from gcb.readers.links import Ends, ends_in_column, joined_ends
from gcb.readers.table import FURTHER_CELLS, Table, as_text, table_of

_ROWS_TO_TELL = 1_000


def is_headerless(edges: Table, ids: pd.Series) -> bool:
    """Whether the first row, which was taken for column names, is already an edge."""
    first = as_text(pd.Series(edges.header[:2], dtype="str")).str.removesuffix(":")
    if len(first) < 2 or first.iloc[0] == "" or known_names(first, Columns()) == 2:
        return False
    return bool(first.str.fullmatch(r"[\d.]+(e\+\d+)?").all() or are_among(first, ids).any())


def end_columns(edges: Table, chosen: Columns, ids: pd.Series) -> dict[str, list[str]]:
    """The columns that fit the source and the target."""
    if chosen.source is None and chosen.target is None and is_headerless(edges, ids):
        target = 2 if _are_triples(edges, ids) else 1
        return {"source": edges.columns[:1], "target": edges.columns[target : target + 1]}
    found = {
        role: [
            n
            for wanted in chosen.names(role)
            for n in asked_for(wanted, edges.columns, role, edges.name)
        ]
        for role in EDGE_ROLES
    }
    for role in EDGE_ROLES:
        if getattr(chosen, role) is None:
            found[role] = best_named(_spare(edges, found), role)
    if found["target"] and found["target"] == edges.repeats_of(found["target"][0]):
        del found["target"][1:]  # the others are read with it
    if all(len(names) == 1 for names in found.values()):
        return found

    first = edges.rows(slice(_ROWS_TO_TELL))
    with_ids = [name for name in edges.named_columns if share_of_ids(first.names(name), ids) >= 0.5]
    for role, names in found.items():
        found[role] = [name for name in names if name in with_ids] or names
    # Two columns are the two ends whatever they are called, and the first is the source.
    lacking, spare = [role for role in EDGE_ROLES if not found[role]], _spare(edges, found)
    for names in (spare, [name for name in spare if name in with_ids]):
        if len(names) == len(lacking):
            return found | {role: [name] for role, name in zip(lacking, names, strict=True)}
    return found


def _are_triples(edges: Table, ids: pd.Series) -> bool:
    """Rows such as `a cites b`."""
    first = edges.rows(slice(_ROWS_TO_TELL))
    if len(edges.columns) < 3 or first.names(edges.columns[1]).str.contains(r"\d").any():
        return False
    second, third = (share_of_ids(first.names(name), ids) for name in edges.columns[1:3])
    return second == 0 and third >= 0.5


def _spare(edges: Table, found: dict[str, list[str]]) -> list[str]:
    taken = (*found["source"], *found["target"], FURTHER_CELLS)
    return [name for name in edges.named_columns if name not in taken]


def ends_in_table(
    edges: Table, source: str, target: str, ids: pd.Series
) -> tuple[Ends, Table, list[str]]:
    """The ids at either end of each edge, the other columns, and sentences for the data report."""
    notes, further = [], [FURTHER_CELLS] * (FURTHER_CELLS in edges.columns)
    if is_headerless(edges, ids):
        notes.append(f"{edges.name} has no column names, so its first row was read as an edge.")
        at = edges.columns.index(source), edges.columns.index(target)
        edges = without_header(edges)
        source, target = (edges.columns[position] for position in at)
        further = edges.columns[2:] if at == (0, 1) else []
    elif further and not re.search(r"s$|list", name_key(target)):
        line = edges.frame.index[edges.text(FURTHER_CELLS) != ""][0]
        raise GraphError(
            f"{edges.place(line)} has more cells than the header. Delete them, or delete the "
            "header if each line lists a node and then its neighbours."
        )
    else:
        further = [*edges.repeats_of(target)[1:], *further]

    sources, targets = edges.names(source), edges.names(target)
    if sources.head(_ROWS_TO_TELL).str.endswith(":").all() and not ids.str.endswith(":").any():
        sources = sources.str.removesuffix(":")
    if further and _are_targets(edges, further, sources, ids):
        notes.append(f"{edges.name}: read each row as a node and then its neighbours.")
        cells = [edges.names(name) for name in (target, *further)]
        ends = joined_ends([_each_line(column, sources) for column in cells])
        return ends, _attributes(edges, [source, target, *further]), notes
    if _hold_lists(targets, ids):
        sources, targets = ends_in_column(targets, sources, ids)
    return (sources, targets), _attributes(edges, [source, target]), notes


def _attributes(edges: Table, ends: list[str]) -> Table:
    """networkx ends each line with a dictionary, which the separators have cut into pieces."""
    rest = replace(edges, frame=edges.frame.drop(columns=ends), header=())
    if not rest.columns or not len(rest):
        return rest
    if not rest.rows(slice(_ROWS_TO_TELL)).brief(rest.columns[0]).str.startswith("{").all():
        return rest
    pieces = [rest.text(name) for name in rest.columns]
    codes, distinct = pd.factorize(pieces[0].str.cat(pieces[1:], sep="\n"))
    records = list(map(_dictionary, distinct))
    if None in records:
        return rest
    frame = table_of(edges.name, pd.DataFrame(records, dtype=object)).frame
    return replace(rest, frame=frame.iloc[codes].set_axis(rest.frame.index))


def _dictionary(pieces: str) -> dict[object, object] | None:
    for separator in " ,":
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(found := ast.literal_eval(pieces.strip().replace("\n", separator)), dict):
                return found
    return None


def _each_line(cells: pd.Series, sources: pd.Series) -> Ends:
    if cells.name == FURTHER_CELLS or cells.str.contains("\n", regex=False).any():
        cells = cells.str.split("\n").explode().astype("str").str.strip()
    cells = cells[cells != ""]
    return sources.loc[cells.index], cells


def _are_targets(edges: Table, further: list[str], sources: pd.Series, ids: pd.Series) -> bool:
    """Weights and years can equal ids, but they fill every row, and they or the sources repeat."""
    first = edges.rows(slice(_ROWS_TO_TELL))
    columns = [first.names(name) for name in further]
    cells = pd.concat([_each_line(column, sources)[1] for column in columns])
    if cells.empty or are_among(cells, ids).mean() < 0.5:
        return False
    is_ragged = FURTHER_CELLS in further or any((column == "").any() for column in columns)
    if not cells.str.fullmatch(r"[\d.]+").all():
        return True
    if not sources[sources != ""].is_unique:
        return False
    return is_ragged or all(2 * column.nunique() > len(column) for column in columns)


def _hold_lists(targets: pd.Series, ids: pd.Series) -> bool:
    several = targets[targets.str.contains(r"[;|, \n\[]")].head(_ROWS_TO_TELL)
    if several.empty or are_among(several, ids).any() or several.str.fullmatch(r"\d+,00?").all():
        return False
    return share_of_ids(several, ids) >= 0.5 or bool(several.str.startswith("[").all())
