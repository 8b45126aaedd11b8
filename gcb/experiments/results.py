"""Results that are slow to compute, kept under the fingerprint of what they describe."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from gcb.atomic import replacing
from gcb.folders import home_folder

Result = TypeVar("Result")
Key = tuple[str, str]  # a fingerprint, and the name of a kind of result
_unwritten: dict[Key, bytes] = {}  # where the cache cannot be written
# Raise it when a change to the code changes any method's scores within one version of GCB.
_REVISION = 3
_version = cache(version)


def code_version() -> str:
    """What was measured by other code is measured again."""
    return f"{_version('gcb')}-{_REVISION}"


@dataclass(frozen=True)
class CachedResult(Generic[Result]):
    """One result in this machine's cache, or else among those that came in a model's file."""

    shape: TypeAdapter[Result]
    key: Key
    from_file: Mapping[Key, bytes]

    def read(self) -> Result | None:
        """None if it has not been computed."""
        for content in (self._cached(), self.from_file.get(self.key)):
            try:
                return self.shape.validate_json(content or b"")
            except ValidationError:
                continue
        return None

    def write(self, result: Result) -> None:
        """Into the cache, or into memory if the cache cannot be written."""
        content = self.shape.dump_json(result)
        try:
            with replacing(self._path()) as file:
                file.write(content)
        except OSError:
            _unwritten[self.key] = content

    def _path(self) -> Path:
        return home_folder("cache", "results") / f"{'.'.join(self.key)}.{code_version()}.json"

    def _cached(self) -> bytes | None:
        try:
            return self._path().read_bytes()
        except OSError:
            return _unwritten.get(self.key)
