"""A long table of linked nodes, read with its texts set aside in a scratch file.

Each long title or text gives way to its place in that file, and the table that is left is read as
any other is, so no rule of reading is repeated.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.graph.graph import Graph
from gcb.graph.lazy_texts import LazyGraph, LazyTexts
from gcb.readers.assembly import assemble
from gcb.readers.choosing import titled
from gcb.readers.columns import NODE_ROLES, has_link_word
from gcb.readers.options import Options
from gcb.readers.parts import joined
from gcb.readers.profiles import Profiles
from gcb.readers.reading import name_of
from gcb.readers.recognition import Roles, recognise
from gcb.readers.sheets import Request, Sheet
from gcb.readers.single_table import with_edges_apart
from gcb.readers.sources import files_in, read_edges, read_tables
from gcb.readers.streaming import can_be_divided, scratch_parts
from gcb.readers.table import Table, Tables

_SETTLED_ROLES = ("id", "title", "text")
_DIGITS = 12  # of an offset, and of a length
_PLACE = 2 * _DIGITS  # characters; a shorter cell stays where it is, so none is taken for a place


class _IrregularError(GraphError):
    pass


@dataclass(frozen=True)
class _Spill:
    file: BinaryIO

    def set_aside(self, cells: pd.Series) -> pd.Series:
        if cells.str.len().max() > limits.MAX_TEXT_LENGTH:
            raise _IrregularError
        places = [cell if len(cell) < _PLACE else self._write(cell) for cell in cells.tolist()]
        return pd.Series(places, cells.index, "str")

    def texts(self, places: list[str]) -> list[str]:
        return LazyTexts.as_list(len(places), lambda row: self._read(places[row]))

    def _write(self, text: str) -> str:
        return f"{self.file.tell():0{_DIGITS}x}{self.file.write(text.encode()):0{_DIGITS}x}"

    def _read(self, place: str) -> str:
        if len(place) < _PLACE:
            return place
        self.file.seek(int(place[:_DIGITS], 16))
        return self.file.read(int(place[_DIGITS:], 16)).decode()


def read_spilled(
    source: Path, edges: str | None, options: Options, scratch: BinaryIO
) -> tuple[Graph, tuple[Path, ...]] | None:
    """As `read_with_files`, but the texts stay in `scratch`, for one thread to read.

    None if the table is short or irregular in any way: reading it whole then does the right thing,
    or says what is wrong and where.
    """
    with suppress(GraphError, ValueError, OSError):
        path, edge_file = _files(source, edges)
        if can_be_divided(path, options):
            table, files = read_edges(edge_file, options, None) if edge_file else (None, ())
            table = table if table is not None and table.columns else None
            return _read(path, table, name_of(source), options, _Spill(scratch)), (path, *files)
    return None


def _files(source: Path, edges: str | None) -> tuple[Path, Path | None]:
    named = None if edges is None else Path(edges).expanduser()
    files = files_in(source, str(source)) if source.is_dir() else [source]
    if len(files) == 1:
        return files[0], named
    stems = [path.stem for path in files]
    (nodes,), (links,) = titled("node", stems), titled("edge", stems)
    return files[nodes], named or files[links]


def _read(path: Path, edges: Table | None, name: str, options: Options, spill: _Spill) -> Graph:
    parts = _recognised_parts(path, edges, options)
    if (first := next(parts, None)) is None:
        raise _IrregularError
    aside, unread = _aside(first), _unread(first)
    sheets = []
    for nodes in (roles.tables.nodes for roles in chain([first], parts)):
        left = {column: spill.set_aside(nodes.text(column)) for column in aside.values()}
        frame = nodes.frame.assign(**left, **dict.fromkeys(unread, ""))
        sheets.append(_as_sheet(replace(nodes, frame=frame, header=())))
    whole = joined("", path.name, [(sheet, {}) for sheet in sheets], options)
    nodes = replace(whole.read(Request(limits.MAX_NODES + 1)), notes=(), parts=())
    del whole, sheets
    graph = assemble(Tables(nodes, edges), name, _settled(first, options, ""))
    titles = spill.texts(graph.titles) if "title" in aside else graph.titles
    texts = spill.texts(graph.texts) if "text" in aside else graph.texts
    return LazyGraph.of(replace(graph, titles=titles, texts=texts))


def _as_sheet(table: Table) -> Sheet:
    return Sheet("", table.name, lambda _: table)


def _recognised_parts(path: Path, edges: Table | None, options: Options) -> Iterator[Roles]:
    """Each has the id, the title and the text where the first has them."""
    first: list[list[str]] = []
    for part in scratch_parts(path):
        tables = replace(read_tables(part, options, None, with_edges=False), edges=edges)
        nodes = tables.nodes
        is_plain = not (nodes.doubt or nodes.notes) and nodes.header_row in (None, 1)
        if not is_plain or with_edges_apart(tables, options.columns) is not tables:
            raise _IrregularError
        roles = recognise(tables, options)
        found = [roles.found[role] for role in _SETTLED_ROLES]
        if found != (first := first or found) or any(len(columns) > 1 for columns in found):
            raise _IrregularError
        options = _settled(roles, options, None)
        yield roles


def _settled(roles: Roles, options: Options, otherwise: str | None) -> Options:
    """With the columns named that cannot be recognised once the texts are gone."""
    chosen = options.columns
    id_, title, text = (roles.one(r) or getattr(chosen, r) for r in _SETTLED_ROLES)
    title, text = (otherwise if column is None else column for column in (title, text))
    return replace(options, columns=replace(chosen, id=id_, title=title, text=text))


def _aside(roles: Roles) -> dict[str, str]:
    """The title's and the text's column, unless it is also needed as something else."""
    uses = [column for role in NODE_ROLES for column in roles.every(role)]
    uses += [*roles.kept.facts.values(), *roles.kept.carried.values()]
    return {r: c for r in ("title", "text") if (c := roles.one(r)) and uses.count(c) == 1}


def _unread(roles: Roles) -> list[str]:
    """Further prose, which can have no role."""
    nodes, kept = roles.tables.nodes, roles.kept.facts | roles.kept.carried
    profiles, needed = Profiles(nodes), {n for c in kept.values() for n in nodes.repeats_of(c)}
    spare = (name for name in roles.spare if name not in needed and not has_link_word(name))
    return [name for name in spare if profiles[name].is_prose]
