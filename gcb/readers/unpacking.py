"""Compressed files and archives, unpacked into a scratch folder within the size limit."""

import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa

from gcb.errors import GraphError
from gcb.graph import limits
from gcb.readers.formats.files import opening
from gcb.readers.formats.registry import GRAPH_FORMATS, TABLE_FORMATS

_OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, "zstd"),
}


def plain_name(path: Path) -> Path:
    """A file's name without the ending of its compression."""
    return Path(path.stem if path.suffix.lower() in _OPENERS else path.name)


def is_archive(path: Path) -> bool:
    """Whether it is a zip or tar file."""
    return plain_name(path).suffix.lower() in (".zip", ".tar", ".tgz") and path.is_file()


def has_known_format(path: Path) -> bool:
    """Whether the ending is one that is read, compressed or not."""
    return plain_name(path).suffix.lower() in (*TABLE_FORMATS, *GRAPH_FORMATS)


class Unpacker:
    """Unpacks for one graph, so that the limit holds for all its files together."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._written = 0

    def file(self, path: Path) -> Path:
        """The file itself, or what it holds if it is compressed."""
        if path.suffix.lower() not in _OPENERS:
            return path
        target = Path(tempfile.mkdtemp(dir=self._scratch), plain_name(path))
        with opening(path, "a compressed file"), _OPENERS[path.suffix.lower()](path) as packed:
            self._copy(packed, target, path.name)
        return target

    def archive(self, path: Path) -> Path:
        """A folder with the archive's data files."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        if path.suffix.lower() == ".zip":
            with opening(path, "a zip"), zipfile.ZipFile(path) as zipped:
                for item in zipped.infolist():
                    if not item.is_dir() and (target := _place_in(folder, item.filename)):
                        with zipped.open(item) as packed:
                            self._copy(packed, target, path.name)
            return folder
        with (
            opening(path, "a tar archive"),
            _OPENERS.get(path.suffix.lower(), partial(open, mode="rb"))(path) as stream,
            tarfile.open(fileobj=stream, mode="r|*") as tarred,
        ):
            for member in tarred:
                if member.isfile() and (target := _place_in(folder, member.name)):
                    self._copy(tarred.extractfile(member), target, path.name)
        return folder

    def _copy(self, packed: Any, target: Path, name: str) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("wb") as file:
            while block := packed.read(2**20):
                self._written += len(block)
                if self._written > limits.MAX_UNPACKED_BYTES:
                    raise GraphError(
                        f"{name} unpacks to more than the limit of "
                        f"{limits.MAX_UNPACKED_BYTES / 2**30:g} GiB. Leave out unused columns or "
                        "files."
                    )
                file.write(block)


def _place_in(folder: Path, member: str) -> Path | None:
    """Where a data file goes; never outside the folder."""
    parts = PurePosixPath(member.replace("\\", "/")).parts  # as old Windows tools write it
    target = folder.joinpath(*(part.replace(":", "_") for part in parts if part.strip("./")))
    return target if target != folder and has_known_format(target) else None
