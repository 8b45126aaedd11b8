"""A study's finished cells on disk, each named by everything that its scores depend on."""

import hashlib
import inspect
import json
import pickle
import secrets
from dataclasses import asdict
from functools import cache
from pathlib import Path

import joblib

from gcb.arrays import Halves
from gcb.atomic import replacing
from gcb.experiments.evaluation import Outcome
from gcb.experiments.methods import BaselineMethod, Method
from gcb.experiments.results import code_version
from gcb.graph.graph import Graph
from gcb.text.encoder import TextEncoder


class Cells:
    """A folder with one small file for each outcome."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def read(self, key: str) -> Outcome | None:
        """None for a cell that is missing or damaged; it is then measured again."""
        try:
            cell = json.loads((self._folder / f"{key}.json").read_bytes())
            scores = float(cell["f1"]), float(cell["bacc"])
            return Outcome(*scores, tuple(cell["notes"]), tuple(cell["majority_classes"]))
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return None

    def write(self, key: str, outcome: Outcome) -> None:
        """Whole, or not at all."""
        with replacing(self._folder / f"{key}.json") as file:
            file.write(json.dumps(asdict(outcome)).encode())


def key_of(*parts: object) -> str:
    """A hash of the parts' `repr`."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def graph_key(graph: Graph, features: Halves, text_encoder: TextEncoder) -> str:
    """Identifies a graph and its (nodes, width) text vectors, but not its name."""
    vectors = hashlib.sha256(features.data).hexdigest()
    return key_of(graph.fingerprint, graph.keywords, text_encoder, vectors)


def method_key(method: Method) -> str:
    """Leaves the name out: renaming a method changes no score."""
    if isinstance(method, BaselineMethod):
        network = method.network if isinstance(method.network, str) else _class_key(method.network)
        return key_of(code_version(), network, method.balanced)
    weights = Path(getattr(method.recipe, "pretraining", "")).expanduser()
    return key_of(
        code_version(),
        method.recipe,
        weights.is_file() and _file_key(weights),
        method.encoder is not None and _class_key(method.encoder),
        method.source is not None and _source_key(method.source),
    )


def _file_key(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _source_key(source: object) -> str:
    try:
        return key_of(_class_key(type(source)), joblib.hash(getattr(source, "__dict__", source)))
    except (pickle.PicklingError, TypeError, AttributeError):
        return secrets.token_hex()  # it cannot be recognised again, so nothing of it is reused


def _class_key(defined: type) -> str:
    """The code and plain attributes of a class and of its bases, except torch's and Python's."""
    bases = [
        base
        for base in defined.__mro__
        if base.__module__.partition(".")[0] not in ("builtins", "typing", "abc", "torch")
    ]
    plain = [
        (name, value)
        for base in bases
        for name, value in vars(base).items()
        if isinstance(value, int | float | str) and not name.startswith("_")
    ]
    return key_of(defined.__qualname__, plain, list(map(_code_key, bases)))


@cache
def _code_key(defined: type) -> str:
    try:
        return _file_key(Path(inspect.getfile(defined)))
    except (OSError, TypeError):
        return secrets.token_hex()  # a notebook's class: known until it is defined again
