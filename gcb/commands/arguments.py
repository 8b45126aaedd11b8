"""Turning the arguments that several commands share into graphs, models and files."""

from argparse import Namespace
from dataclasses import fields
from pathlib import Path

from gcb import progress
from gcb.atomic import replacing
from gcb.errors import GCBError
from gcb.folders import home_folder
from gcb.graph.graph import Graph
from gcb.readers.columns import Columns
from gcb.readers.reading import read_graph


def graph_from(options: Namespace, source: str) -> Graph:
    """Also prints the data report."""
    columns = {field.name: getattr(options, f"{field.name}_column") for field in fields(Columns)}
    graph = read_graph(
        source,
        options.edges,
        columns=Columns(**columns),
        class_names=dict(options.class_name),
        encoding=options.encoding,
    )
    for sentence in graph.report:
        progress.note(sentence)
    return graph


def model_path(given: str) -> Path:
    """A file, or else a model saved in the app."""
    path = Path(given)
    saved = home_folder("models") / f"{path.name}.gcb"
    return saved if not path.exists() and given == path.name and saved.is_file() else path


def require_not_input(output: Path, *inputs: str | Path | None) -> None:
    """A slip of the hand must not replace a model or a graph's own tables."""
    if not output.exists():
        return
    given = [Path(source) for source in inputs if source is not None and Path(source).exists()]
    is_table = output.stem.lower() in ("nodes", "edges")
    if output.suffix == ".gcb" or is_table or any(map(output.samefile, given)):
        raise GCBError(f"{output} is a model or holds a graph; choose another name for the output.")


def write_output(path: Path, content: bytes) -> None:
    try:
        if path.is_char_device() or path.is_fifo():  # such as /dev/stdout
            path.write_bytes(content)
        else:
            with replacing(path.resolve()) as file:
                file.write(content)
    except OSError as error:
        raise GCBError(f"{path} could not be written: {error.strerror}.") from error
