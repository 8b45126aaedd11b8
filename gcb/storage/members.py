"""Reading the members of a model file, in memory that follows their real content."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from gcb.graph.limits import MAX_TEXT_LENGTH

# What reading a damaged or foreign file may raise.
DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, MemoryError, OSError),
    *(KeyError, IndexError, ValueError, TypeError, RuntimeError),
)
_PLAIN = 16 * 2**20  # a member up to this size is simply read
_LARGEST_DESCRIPTION = 64 * 2**20
_ARRAY_RATIO, _TEXT_RATIO = 4, 12  # arrays are stored as they are; prose shrinks less than this
_CHUNK = 2**20
_ESCAPE = re.compile(rb"\\.", re.DOTALL)
_LONGEST_STRING = 12 * MAX_TEXT_LENGTH  # bytes; JSON spells an emoji with 12
_BETWEEN_STRINGS = 16  # bytes; ", " and brackets take 4 at most


class Members(Mapping[str, NDArray[Any]]):
    """As a mapping, the arrays by name. Anything amiss is a ValueError or a KeyError."""

    def __init__(self, archive: ZipFile) -> None:
        self.archive = archive
        arrays = [member for member in archive.infolist() if member.filename.startswith("arrays/")]
        self._names = [m.filename.removeprefix("arrays/").removesuffix(".npy") for m in arrays]
        packed, unpacked = sum(m.compress_size for m in arrays), sum(m.file_size for m in arrays)
        if unpacked > _PLAIN + _ARRAY_RATIO * packed:
            raise ValueError("the arrays are padded")

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> NDArray[Any]:
        with self.archive.open(f"arrays/{name}.npy") as member:
            array: NDArray[Any] = npy.read_array(member, allow_pickle=False)
            if member.read(1):
                raise ValueError(f"{name} is padded")
        if array.dtype.kind == "f" and array.size < _CHUNK and not np.isfinite(array).all():
            raise ValueError(f"{name} is not finite")
        return array

    def description(self, name: str) -> bytes:
        """A member that describes the model, and so is never large."""
        member = self.archive.getinfo(name)
        if member.file_size > min(
            _LARGEST_DESCRIPTION, _PLAIN + _TEXT_RATIO * member.compress_size
        ):
            raise ValueError(f"{name} is padded")
        return self._whole(name)

    def strings(self, name: str, nodes: int) -> Any:
        """A JSON member with a string, or a list of strings, for each node."""
        member = self.archive.getinfo(name)
        if member.file_size > _PLAIN + _TEXT_RATIO * member.compress_size:
            self._require_unpadded(name, nodes)
        return json.loads(self._whole(name))

    def _whole(self, name: str) -> bytes:
        """Without a size, `read` would unpack all that there is, whatever size the zip states."""
        with self.archive.open(name) as member:
            return member.read(self.archive.getinfo(name).file_size)

    def _require_unpadded(self, name: str, nodes: int) -> None:
        """Repeated texts shrink as padding does, but padding lies outside the strings."""
        outside, quotes, unbroken, left = 0, 0, 0, b""
        with self.archive.open(name) as member:
            while chunk := member.read(_CHUNK):
                plain = _ESCAPE.sub(b"x", left + chunk)
                left = b"\\" if plain.endswith(b"\\") else b""
                pieces = plain.split(b'"')
                outside += sum(map(len, pieces[quotes % 2 :: 2]))
                quotes += len(pieces) - 1
                unbroken = 0 if pieces[1:] else unbroken + len(plain)
                is_spaced = outside > _BETWEEN_STRINGS * (quotes + nodes)
                if is_spaced or quotes > 2000 * nodes or unbroken > _LONGEST_STRING:
                    raise ValueError(f"{name} is padded")
