"""Small files kept for visitors. They expire, and together they cannot fill the disk."""

import errno
import hashlib
import time
from contextlib import suppress
from pathlib import Path

from gcb.atomic import replacing
from gcb.folders import home_folder

EXPIRY_DAYS = 30  # since a file was last written
_MOST_FILES, _MOST_BYTES, _LARGEST_FILE = 10_000, 256 * 2**20, 2 * 2**20


def digest(text: str) -> str:
    """A file name that tells nothing about `text`."""
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:32]


def read(kind: str, name: str) -> bytes | None:
    """None if the file is missing, has expired or cannot be read."""
    with suppress(OSError):
        path = home_folder(kind) / name
        if not _has_expired(path):
            return path.read_bytes()
        path.unlink()
    return None


def write(kind: str, name: str, content: bytes) -> None:
    """Raises OSError if the disk, or this kind's share of it, has no room."""
    path = home_folder(kind) / name
    if len(content) > _LARGEST_FILE or not (path.exists() or _has_room(kind)):
        raise OSError(errno.EDQUOT, "the space for visitors' files is used up")
    with replacing(path) as file:
        file.write(content)


def matching(kind: str, pattern: str) -> list[Path]:
    """The files whose names match a glob pattern."""
    return list(home_folder(kind).glob(pattern))


def remove_expired(kind: str) -> None:
    """Never fails: what cannot be removed now is tried again next time."""
    with suppress(OSError):
        for path in matching(kind, "*"):
            with suppress(OSError):
                if _has_expired(path):
                    path.unlink()


def _has_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > EXPIRY_DAYS * 86_400


def _has_room(kind: str) -> bool:
    remove_expired(kind)
    sizes = []
    for path in matching(kind, "*"):
        with suppress(FileNotFoundError):  # another visitor's write has just finished
            sizes.append(path.stat().st_size)
    return len(sizes) < _MOST_FILES and sum(sizes) < _MOST_BYTES
