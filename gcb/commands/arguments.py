"""Turning the arguments that several commands share into graphs, models and files."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from gcb import progress
from gcb.atomic import replacing
from gcb.commands.overwriting import protect
from gcb.errors import GCBError
from gcb.folders import model_path
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.options import Options
from gcb.readers.reading import read_with_files

__all__ = ["graph_from", "model_path", "write_output"]


def graph_from(options: Namespace, source: str) -> Graph:
    """Also prints the data report, and stops if an output would replace a file that was read."""
    columns = {field.name: getattr(options, f"{field.name}_column") for field in fields(Columns)}
    columns |= {role: tuple(names) for role, names in columns.items() if isinstance(names, list)}
    reading = Options(
        columns=Columns(**columns),
        class_names=dict(options.class_name),
        labels=options.labels,
        encoding=options.encoding,
        sheet=options.sheet,
        header_row=options.header_row,
    )
    graph, files = read_with_files(source, options.edges, reading)
    protect(options, files)
    for sentence in graph.report:
        progress.note(sentence)
    return graph


def write_output(path: Path, content: bytes) -> None:
    """Whole or not at all, unless the path is a stream."""
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
            path.write_bytes(content)
        else:
            with replacing(path.resolve()) as file:
                file.write(content)
    except OSError as error:
        raise GCBError(f"{path} could not be written: {error.strerror}.") from error
