"""No command writes over one of its inputs, however the two paths are spelled."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from gcb.errors import GCBError
from gcb.folders import model_path

_OUTPUTS = ("output", "html")
# Any other option that is a Path is an input too; these are text, since they may also be names.
_GRAPH_OR_FILE = ("graph", "graphs", "edges", "pretraining")
_MODELS = ("model", "other", "keep_concepts")
_STUDY_FILES = ("study.html", "study.csv", "study-seeds.csv", "study.tex")


def protect_arguments(options: Namespace) -> None:
    """Before a command runs: stop if it would replace a file that its arguments name."""
    protect(options, _named_inputs(options))
    saves_a_model = hasattr(options, "overwrite")
    for output in _existing_outputs(options):
        # A model's text encoder is an input that no argument names.
        folders = [*output.absolute().parents[:2], *output.resolve().parents[:2]]
        if any((folder / "modules.json").is_file() for folder in folders):
            raise GCBError(
                f"{output} is part of a text encoder; choose another name for the output."
            )
        is_precious = output.suffix == ".gcb" or output.stem.lower() in ("nodes", "edges")
        if is_precious and not saves_a_model:
            raise GCBError(
                f"{output} is a model or holds a graph; choose another name for the output."
            )


def protect(options: Namespace, inputs: Iterable[Path]) -> None:
    """Stop if an output is one of `inputs`, such as the files that reading a folder used."""
    outputs = list(_existing_outputs(options))
    for source in filter(Path.is_file, inputs):
        for output in outputs:
            if output.resolve().samefile(source):
                raise GCBError(
                    f"Writing {output} would replace {source}, which this command reads; choose "
                    "another name for the output."
                )


def _existing_outputs(options: Namespace) -> Iterator[Path]:
    for output in filter(None, (getattr(options, name, None) for name in _OUTPUTS)):
        # Resolved, since writing reaches `missing/../nodes.csv` although no such path exists.
        if output.resolve().is_file():
            yield output
        elif options.command == "study":
            yield from filter(Path.is_file, (output / name for name in _STUDY_FILES))


def _named_inputs(options: Namespace) -> Iterator[Path]:
    for name, given in vars(options).items():
        for value in given if isinstance(given, list) else [given]:
            if value is None or name in _OUTPUTS:
                continue
            if name in _MODELS:
                yield model_path(value)
            elif name == "text_encoder" and Path(value).is_dir():
                yield from Path(value).rglob("*")
            elif name in _GRAPH_OR_FILE or isinstance(value, Path):
                yield from (Path(value), Path(value).expanduser())
