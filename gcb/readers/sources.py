"""Finding the node and edge tables in a folder, a zip, a workbook or files named one by one."""

import re
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.columns import EDGE_ROLES, NODE_ROLES, Columns, candidates, name_key
from gcb.readers.formats.delimited import read_delimited
from gcb.readers.formats.files import Options, Sheet, opening
from gcb.readers.formats.records import read_json, read_parquet
from gcb.readers.suffixes import DELIMITED, JSON, PARQUET, SUFFIXES, WHOLE_GRAPH, WORKBOOK
from gcb.readers.table import Table, Tables
from gcb.wording import listed

_USUAL_TITLES = {
    "node": ("nodes", r".*\b(nodes?|vertices|nodelist)\b.*"),
    "edge": ("edges", r".*\b(edges?|links|edgelist|relationships|citations|cites)\b.*"),
}
_FORMATS = "CSV, TSV, Excel, Parquet, JSON Lines, GraphML, GEXF or PyG .pt"


def read_tables(source: Path, edges: Path | None, options: Options, most: int | None) -> Tables:
    """With `most`, only so many rows of each table, where the format allows it."""
    given = None if edges is None else read_edges(edges, options, most)
    if source.suffix.lower() == ".zip" and source.is_file():
        with tempfile.TemporaryDirectory() as scratch:
            _unzip(source, Path(scratch))
            return _read(_files_in(Path(scratch), source.name), source.name, given, options, most)
    if not _is_data_file(source) and source.is_dir():
        return _read(_files_in(source, str(source)), str(source), given, options, most)

    tables = _read([source], source.name, given, options, most)
    beside = source.with_stem("edges")
    if tables.edges is None and beside != source and beside.exists():
        note = f"{beside.name} was not read; to use it, name the folder or add --edges."
        return replace(tables, notes=(*tables.notes, note))
    return tables


def read_edges(path: Path, options: Options, most: int | None) -> Table:
    if not path.exists():
        raise GraphError(f"There is no file {str(path)!r} to read the edges from.")
    if path.suffix.lower() in (*WHOLE_GRAPH, ".zip") or not _is_data_file(path):
        raise GraphError(f"The edges must be a CSV, TSV, Excel, Parquet or JSON table, not {path}.")
    sheets = _sheets(path, options)
    sheet = sheets[0] if len(sheets) == 1 else _choose("edge", sheets, path.name, options)
    if sheet is None:
        raise GraphError(f"{path.name} has no sheet of edges. Call that sheet 'edges'.")
    return _read_edge_sheet(sheet, most)


def _unzip(path: Path, folder: Path) -> None:
    with opening(path, "a zip"), zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            member.filename = member.filename.replace("\\", "/")  # as old Windows tools write it
            if Path(member.filename).suffix.lower() in SUFFIXES:
                archive.extract(member, folder)


def _is_data_file(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in PARQUET or (suffix in SUFFIXES and suffix != ".zip" and not path.is_dir())


def _files_in(folder: Path, name: str) -> list[Path]:
    """A folder's data files, or those of the only folder in it, as a zipped folder has."""
    with opening(folder, "a folder"):
        entries = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$", "__")))
    files = [path for path in entries if _is_data_file(path)]
    files = [path for path in files if not re.match("readme|licen[cs]e", path.name.lower())]
    folders = [path for path in entries if path.is_dir() and not path.is_symlink()]
    if not files and len(folders) == 1:
        return _files_in(folders[0], name)
    if not files:
        raise GraphError(f"{name} holds no nodes.csv, nor any other {_FORMATS} file.")
    return files


def _read(
    files: list[Path], name: str, edges: Table | None, options: Options, most: int | None
) -> Tables:
    graphs = [path for path in files if path.suffix.lower() in WHOLE_GRAPH]
    tables = [path for path in files if path not in graphs]
    if graphs and not _titled("node", [path.stem for path in tables]):
        if len(graphs) > 1:
            found = listed((path.name for path in graphs), 10)
            raise GraphError(f"{name} holds several graphs: {found}. Name one of those files.")
        whole = _read_whole_graph(graphs[0])
        return whole if edges is None else replace(whole, edges=edges, edges_name_column=None)

    # Other files beside nodes.csv and edges.csv are not even opened.
    stems = [path.stem for path in tables]
    if _titled("node", stems) and (edges is not None or _titled("edge", stems)):
        tables = [tables[n] for n in sorted({*_titled("node", stems), *_titled("edge", stems)})]
    sheets = [sheet for path in tables for sheet in _sheets(path, options)]
    edge_sheet = _choose("edge", sheets, name, options) if len(sheets) > 1 else None
    others = [sheet for sheet in sheets if sheet is not edge_sheet]
    node_sheet = others[0] if len(others) == 1 else _choose("node", others, name, options)
    if node_sheet is None:
        raise GraphError(
            f"{name} has no table that is clearly the nodes, among "
            f"{listed((sheet.title for sheet in sheets), 10)}. Call it 'nodes'."
        )
    nodes = node_sheet.read(most or limits.MAX_NODES + 1)
    if not nodes.columns:
        raise GraphError(f"{nodes.name} is empty. Export it again.")
    if edges is None and edge_sheet is not None:
        edges = _read_edge_sheet(edge_sheet, most)
    unread = [sheet.name for sheet in others if sheet is not node_sheet]
    notes = [f"Not read: {listed(unread)}."] if unread and edges is None else []
    return Tables(nodes, edges if edges is not None and edges.columns else None, tuple(notes))


def _read_edge_sheet(sheet: Sheet, most: int | None) -> Table:
    table = sheet.read(most or limits.MAX_EDGES + 1)
    if len(table) > limits.MAX_EDGES:
        raise GraphError(limits.too_many(table.name, limits.MAX_EDGES, "edges"))
    return table


def _read_whole_graph(path: Path) -> Tables:
    if path.suffix.lower() in (".pt", ".pth"):
        from gcb.readers.formats.pyg import read_pt

        return read_pt(path)
    from gcb.readers.formats.networks import read_gexf, read_graphml

    return read_gexf(path) if path.suffix.lower() == ".gexf" else read_graphml(path)


def _sheets(path: Path, options: Options) -> list[Sheet]:
    suffix = path.suffix.lower()
    if suffix in WORKBOOK:
        from gcb.readers.formats.workbooks import sheets_of

        sheets = sheets_of(path, options)
        return [replace(sheets[0], title=path.stem)] if len(sheets) == 1 else sheets
    for suffixes, read in ((DELIMITED, read_delimited), (JSON, read_json), (PARQUET, read_parquet)):
        if suffix in suffixes:
            return [Sheet(path.stem, path.name, partial(read, path, options))]
    raise GraphError(
        f"{path.name} is not a kind of file that GCB reads. Save it as {_FORMATS}, with the usual "
        "ending."
    )


def _titled(kind: str, titles: Sequence[str]) -> list[int]:
    """The positions of the titles that best say "nodes" or "edges"."""
    keys = [name_key(title) for title in titles]
    matches = (
        [n for n, key in enumerate(keys) if re.fullmatch(p, key)] for p in _USUAL_TITLES[kind]
    )
    return next(filter(None, matches), [])


def _choose(kind: str, sheets: list[Sheet], name: str, options: Options) -> Sheet | None:
    """The node or edge table, by its title or else by its columns."""
    found = [sheets[position] for position in _titled(kind, [sheet.title for sheet in sheets])]
    found = found or [sheet for sheet in sheets if _kind_of(sheet, options.columns) == kind]
    if len(found) > 1:
        raise GraphError(
            f"{name} has several {kind} tables: {listed((sheet.name for sheet in found), 10)}. "
            f"Keep one, call it '{kind}s', or name the files one by one."
        )
    return found[0] if found else None


def _kind_of(sheet: Sheet, chosen: Columns) -> str | None:
    def fitting(roles: Sequence[str]) -> dict[str, list[str]]:
        try:
            return candidates(sheet.read(1).columns, roles, chosen, sheet.name)
        except GraphError:  # not a table, or not the one whose columns were named
            return {role: [] for role in roles}

    if all(fitting(EDGE_ROLES).values()):
        return "edge"
    found = fitting(NODE_ROLES)
    return "node" if found["text"] or found["title"] else None
