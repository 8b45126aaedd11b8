"""Turning the arguments that several commands share into graphs, models and files."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from gcb import progress
from gcb.atomic import replacing
from gcb.commands.overwriting import protect
from gcb.errors import GCBError
from gcb.folders import model_path
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.listed_links import direction_for
from gcb.readers.options import Options
from gcb.readers.reading import read_with_files

if TYPE_CHECKING:
    from gcb.model import Model

__all__ = [
    "graph_from",
    "model_path",
    "output_file",
    "reading_options",
    "reported",
    "saved_as",
    "write_output",
]


def reading_options(options: Namespace, *models: "Model") -> Options:
    """What the arguments say about how to read a graph, and what `models` need of it."""
    columns: dict[str, Any] = {}
    for role in (field.name for field in fields(Columns)):
        given = getattr(options, role if role in ("facts", "carry") else f"{role}_column")
        if given is not None:
            columns[role] = tuple(given) if isinstance(given, list) else given
    fitted = [model.bottleneck for model in models]
    kinds = [kind for each in fitted for kind in each.link_weights.kinds]
    return Options(
        columns=Columns(**columns),
        class_names=dict(options.class_name),
        labels=options.labels,
        direction=options.direction or direction_for(kinds),
        encoding=options.encoding,
        sheet=options.sheet,
        header_row=options.header_row,
        model_facts=tuple(dict.fromkeys(name for each in fitted for name in each.facts)),
    )


def graph_from(options: Namespace, source: str, *models: "Model") -> Graph:
    """Read whole, and `reported`."""
    return reported(
        options, *read_with_files(source, options.edges, reading_options(options, *models))
    )


def reported(options: Namespace, graph: Graph, files: Iterable[Path]) -> Graph:
    """Prints the data report, and stops if an output would replace a file that was read."""
    protect(options, files)
    for sentence in graph.report:
        progress.note(sentence)
    return graph


def saved_as(path: Path, has_texts: bool) -> str:
    """What to say of a model file that was written."""
    holds = "the graph's texts" if has_texts else "no node's text, title or id"
    return f"Saved as {path}, which contains {holds}."


def write_output(path: Path, content: bytes) -> None:
    """Whole or not at all, unless the path is a stream."""
    with output_file(path) as file:
        file.write(content)


@contextmanager
def output_file(path: Path) -> Iterator[BinaryIO]:
    """As `write_output`, for content that comes in parts."""
    try:
        is_stream = path.is_char_device() or path.is_fifo()  # such as /dev/stdout
        with path.open("wb") if is_stream else replacing(path.resolve()) as file:
            yield file
    except OSError as error:
        raise GCBError(f"{path} could not be written: {error.strerror}.") from error
