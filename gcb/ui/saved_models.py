"""The saved models, each held in memory once for all visitors."""

import re
import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import BinaryIO

from gcb.atomic import replacing
from gcb.errors import ModelError
from gcb.folders import home_folder
from gcb.model import Model, load
from gcb.storage.file import require_free
from gcb.ui import settings

DEMO = "demo"
_NAME = re.compile(r"\w(?:[\w .,+()-]{0,78}[\w)])?")
_RESERVED = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*\.gcb")
_opening, _writing = threading.Lock(), threading.Lock()


def paths() -> dict[str, Path]:
    """By name. A read-only server that was given a model shows no other."""
    given = settings.given_model()
    found = {} if given is None else {f"{given.stem}.gcb": given}
    if given is None or settings.may_write():
        saved = sorted(home_folder("models").glob("*.gcb"))
        found |= {path.stem: path for path in saved if path != given}
    return found


def load_shared(path: Path) -> Model:
    """The model in this file, read again only when the file has changed."""
    stamp = path.stat().st_mtime_ns if path.is_file() else 0
    with _opening:
        return _open(path, stamp)


@lru_cache(maxsize=6)
def _open(path: Path, stamp: int) -> Model:
    model = load(path)
    threading.Thread(target=_warm, args=[model], daemon=True).start()
    return model


def _warm(model: Model) -> None:
    """What the first visitor would otherwise wait for, in the order they need it."""
    if not model.has_texts:
        return
    _ = model.cases
    for module in ("networkx", "wordcloud", "scipy.optimize"):
        import_module(module)
    _ = model.classified.embedded.search


def free_path(name: str) -> Path:
    """Where a new model of this name would go. Visitors give names, never paths."""
    name = name.strip()
    if not _NAME.fullmatch(name) or _RESERVED.fullmatch(name):
        raise ModelError(
            f"{name!r} cannot be a model's name; use up to 80 letters, digits, spaces and hyphens."
        )
    path = home_folder("models") / f"{name}.gcb"
    if path.exists():
        raise ModelError(f"There is a model named {name!r} already; choose another name.")
    return path


def free_name(wish: str) -> str:
    """A valid name like `wish` that no saved model has."""
    stem = re.sub(r"[^\w -]+", " ", wish.replace(".gcb", ""))[:70].strip(" -") or "model"
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    folder = home_folder("models")
    return next(
        n for n in names if not (folder / f"{n}.gcb").exists() and not _RESERVED.fullmatch(n)
    )


def save(model: Model, name: str) -> str:
    """Save under a name that is still free, and return that name."""
    _require_writing()
    with _writing:
        path = free_path(name)
        model.save(path)
    return path.stem


def receive(upload: BinaryIO, wish: str) -> str:
    """Keep an uploaded model under a free name, once it has proved to open."""
    _require_writing()
    with _writing:
        path = free_path(free_name(wish))
        trial = home_folder("uploads") / path.name
        try:
            with replacing(trial) as file:
                file.write(upload.read())
            load(trial)
            require_free(path, overwrite=False)
            trial.replace(path)
        finally:
            trial.unlink(missing_ok=True)
    return path.stem


def changeable() -> set[str]:
    """The names that visitors may rename and delete: not that of the operator's own file."""
    given = settings.given_model()
    return {name for name, path in paths().items() if path != given and settings.may_write()}


def rename(name: str, wish: str) -> tuple[Path, Path]:
    """Returns the old path and the new."""
    with _changing(name) as path:
        return path, path.rename(free_path(wish))


def delete(name: str) -> Path:
    """Returns where the file was."""
    with _changing(name) as path:
        path.unlink()
        return path


@contextmanager
def _changing(name: str) -> Iterator[Path]:
    _require_writing()
    with _writing:
        if name not in changeable():
            raise ModelError(f"There is no saved model named {name!r} any more; reload the page.")
        try:
            yield paths()[name]
        except OSError as error:
            raise ModelError(
                f"{name!r} could not be changed ({error.strerror}); ask whoever runs this server."
            ) from error


def adopt(trained: Path, name: str) -> str:
    """Move a finished run's file in, under `name` or else a free one like it. Returns which."""
    folder = home_folder("models")
    with _writing:
        if (folder / f"{name}.gcb").exists():
            name = free_name(name)
        shutil.move(trained, folder / f"{name}.gcb")
    return name


def _require_writing() -> None:
    if not settings.may_write():
        raise ModelError("This server is read-only, so nothing can be saved on it.")
