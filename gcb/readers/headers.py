"""Finding the row that names a table's columns, or seeing that there is none."""

import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from gcb.errors import GraphError
from gcb.readers.columns import Columns, known_names
from gcb.readers.options import NO_HEADER
from gcb.readers.sheets import Request
from gcb.readers.table import Table, as_text
from gcb.wording import counted, listed

_SEARCH_ROWS = 30
_ROWS_TO_COMPARE = 500
_SENTENCE_WORDS = 5  # a column's name is shorter


def rows_to_search(header_row: int | None) -> int:
    """How many of a table's first rows `header_position` needs."""
    return max(_SEARCH_ROWS, header_row or 0)


def header_position(
    rows: Sequence[Sequence[str]], chosen: Columns, request: Request, name: str
) -> int | None:
    """Which of the first rows names the columns; titles and export details may precede it."""
    header_row = request.header_row
    widths = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    filled = next((position for position, width in enumerate(widths) if width), None)
    if header_row == NO_HEADER or filled is None:
        return filled
    if header_row is not None:
        if header_row > len(rows) or not widths[header_row - 1]:
            raise GraphError(
                f"{name} has nothing in row {header_row}, so that is not its header. Name another "
                "with --header-row, or leave it out."
            )
        return header_row - 1

    plausible = None
    for position, (cells, width) in enumerate(zip(rows, widths, strict=True)):
        known = known_names(cells, chosen)
        if plausible is None:
            if known >= 2:
                return position
            if (known or width >= 2) and not cells[0].startswith("# "):
                plausible = position
            continue
        is_data = widths[plausible] >= max(width, 3) and all(widths[plausible:position])
        if known >= 2 and not is_data:
            return position
        # Export details end in an empty row. Only in an adjacency list may data be the wider.
        if width > widths[plausible] and not widths[position - 1] and not request.of_edges:
            plausible = position
    return filled if plausible is None else plausible


def skipped_above(name: str, unit: str, position: int) -> tuple[str, ...]:
    """The report's sentence on rows above the table, if there are any."""
    note = f"{name}: the table starts on {unit} {position + 1}; what is above it was skipped."
    return (note,) if position else ()


def with_header_settled(nodes: Table, chosen: Columns, header_row: int | None) -> Table:
    """A node table whose first row is data gets it back; one that may be either gets a doubt."""
    if not nodes.header or header_row:
        return nodes
    if header_row == NO_HEADER:
        return without_header(nodes)
    known = known_names(nodes.header, chosen)
    signs = _signs_of_data(nodes) if known < 2 else []
    if len(signs) > 1:
        note = (
            f"{nodes.name} has no column names, so its first {nodes.unit} was read as a node; if "
            f"it is the header, say --header-row {nodes.header_row}."
        )
        return replace(without_header(nodes), notes=(*nodes.notes, note))
    if signs and not known:
        doubt = (
            f"{nodes.place(nodes.header_row or 1)} may be a node rather than the header, since "
            f"{signs[0]}. Say --header-row 0 if the table has no header, or --header-row "
            f"{nodes.header_row} if this is it."
        )
        return replace(nodes, doubt=doubt)
    return nodes


def without_header(table: Table) -> Table:
    """With the row that was taken for the header as its first, and numbered columns."""
    written = len(table.header)
    names = [f"column {n + 1}" for n in range(written)] + table.columns[written:]
    cells = [*table.header, *[""] * (len(names) - written)]
    first = pd.DataFrame([cells], [table.header_row or 1], names, dtype="str")
    frame = pd.concat([first, table.frame.set_axis(names, axis="columns")])
    return replace(table, frame=frame, header=(), header_row=NO_HEADER)


def _signs_of_data(table: Table) -> list[str]:
    header = as_text(pd.Series(table.header, dtype="str")).tolist()
    if header[-2:] == [str(len(header) - 2), str(len(header) - 1)]:
        return []  # as pandas names the columns that have no names
    first = table.rows(slice(_ROWS_TO_COMPARE))
    body = pd.DataFrame({name: first.brief(name) for name in table.columns})
    body = body[(body != header).any(axis="columns")]  # joined files repeat the header
    signs = {}
    for cell, name in zip(header, table.columns, strict=True):
        below = body[name][body[name] != ""]
        if not cell or below.empty:
            continue
        shown = listed([cell])
        if recurs := int((below == cell).sum()):
            signs["recurs"] = f"{shown} is also a value in its column, on {counted(recurs, 'row')}"
        elif len(cell.split()) >= _SENTENCE_WORDS and below.str.count(" ").mean() >= 2:
            signs["sentence"] = f"{shown} reads like the texts below it"
        elif re.search(r"\d", cell) and (below.map(_shape) == _shape(cell)).mean() > 0.9:
            signs["shape"] = f"{shown} looks like the values below it"
    return list(signs.values())


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)
