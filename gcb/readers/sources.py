"""The files of a graph: those in a folder or an archive, or files named one by one."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from gcb.errors import GraphError
from gcb.readers.choosing import edge_table, graph_tables, titled
from gcb.readers.formats.files import opening
from gcb.readers.formats.registry import (
    FORMAT_NAMES,
    GRAPH_FORMATS,
    PARQUET,
    read_whole_graph,
    sheets_of,
)
from gcb.readers.options import Options
from gcb.readers.parts import Values, folder_values, joined
from gcb.readers.sheets import Sheet
from gcb.readers.table import Table, Tables
from gcb.readers.unpacking import Unpacker, has_known_format, is_archive, plain_name
from gcb.wording import listed


def read_tables(source: Path, options: Options, most: int | None, *, with_edges: bool) -> Tables:
    """The tables at `source`. With `most`, only so many rows of each, where the format allows."""
    with tempfile.TemporaryDirectory() as scratch:
        unpacker = Unpacker(Path(scratch))
        if is_archive(source):
            files = files_in(unpacker.archive(source), source.name)
            tables = _read(files, source.name, unpacker, options, most, with_edges)
            return replace(tables, files=(source,))
        if source.is_dir():
            files = [source] if _is_data_file(source) else files_in(source, str(source))
            return _read(files, str(source), unpacker, options, most, with_edges)
        tables = _read([source], source.name, unpacker, options, most, with_edges)

    beside = source.with_name(source.name.replace(plain_name(source).stem, "edges", 1))
    if with_edges and tables.edges is None and beside != source and beside.exists():
        note = f"{beside.name} was not read; to use it, name the folder or add --edges."
        return replace(tables, notes=(*tables.notes, note))
    return tables


def read_edges(path: Path, options: Options, most: int | None) -> tuple[Table, tuple[Path, ...]]:
    """An edge table that lies elsewhere, and the files that hold it."""
    if not path.exists():
        raise GraphError(f"There is no file {str(path)!r} to read the edges from.")
    if _is_whole_graph(path) or not _is_data_file(path):
        raise GraphError(f"The edges must be a CSV, TSV, Excel, Parquet or JSON table, not {path}.")
    with tempfile.TemporaryDirectory() as scratch:
        sheets = _sheets(path, Unpacker(Path(scratch)), replace(options, sheet=None))
        files = tuple(file for sheet in sheets for file in sheet.files)
        return edge_table(sheets, path.name, options, most), files


def _read(
    files: list[Path],
    name: str,
    unpacker: Unpacker,
    options: Options,
    most: int | None,
    with_edges: bool,
) -> Tables:
    graphs = list(filter(_is_whole_graph, files))
    tables = [path for path in files if path not in graphs]
    stems = [plain_name(path).stem for path in tables]
    if graphs and not titled("node", stems) and not (options.sheet and tables):
        if len(graphs) > 1:
            found = listed((path.name for path in graphs), 10)
            raise GraphError(f"{name} holds several graphs: {found}. Name one of those files.")
        if options.sheet or options.header_row is not None:
            raise GraphError(
                f"{graphs[0].name} has no sheets or header row; leave those options out."
            )
        return replace(read_whole_graph(unpacker.file(graphs[0])), files=(graphs[0],))

    # Other files beside nodes.csv and edges.csv are not even opened.
    if titled("node", stems) and (titled("edge", stems) or not with_edges) and not options.sheet:
        tables = [tables[n] for n in sorted({*titled("node", stems), *titled("edge", stems)})]
    sheets = [sheet for path in tables for sheet in _sheets(path, unpacker, options)]
    return graph_tables(sheets, name, options, most, with_edges=with_edges)


def _sheets(path: Path, unpacker: Unpacker, options: Options) -> list[Sheet]:
    if not path.is_dir():
        return [replace(sheet, files=(path,)) for sheet in sheets_of(unpacker.file(path), options)]
    parts = [
        (sheet, values)
        for file, values in _parts_in(path, {})
        for sheet in _sheets(file, unpacker, options)
    ]
    if not parts:
        raise GraphError(f"{path.name} holds no {FORMAT_NAMES} file.")
    return [joined(path.stem, path.name, parts, options)]


def _parts_in(folder: Path, values: Values) -> Iterator[tuple[Path, Values]]:
    for entry in _entries(folder):
        if entry.is_dir():
            yield from _parts_in(entry, {**values, **folder_values(entry.name)})
        elif has_known_format(entry) and not (entry.name[0] == "_" and entry.suffix == ".json"):
            yield entry, values


def _entries(folder: Path) -> list[Path]:
    with opening(folder, "a folder"):
        entries = sorted(p for p in folder.iterdir() if not p.name.startswith((".", "~$", "__")))
    return [path for path in entries if not re.match("readme|licen[cs]e", path.name.lower())]


def _is_whole_graph(path: Path) -> bool:
    return plain_name(path).suffix.lower() in GRAPH_FORMATS and not path.is_dir()


def _is_data_file(path: Path) -> bool:
    """Also a folder that is one table, in parts."""
    if not path.is_dir():
        return has_known_format(path)
    if path.suffix.lower() in PARQUET:
        return True
    entries = [entry for entry in _entries(path) if entry.is_dir() or has_known_format(entry)]
    return bool(entries) and all(e.is_dir() and folder_values(e.name) for e in entries)


def files_in(folder: Path, name: str) -> list[Path]:
    """A folder's data files, or those of the only folder in it, as a zipped folder has."""
    if _is_data_file(folder):
        return [folder]
    entries = _entries(folder)
    files = [p for p in entries if (os.access(p, os.R_OK) or not p.is_dir()) and _is_data_file(p)]
    folders = [path for path in entries if path.is_dir() and not path.is_symlink()]
    if not files and len(folders) == 1:
        return files_in(folders[0], name)
    if not files:
        raise GraphError(f"{name} holds no nodes.csv, nor any other {FORMAT_NAMES} file.")
    return files
