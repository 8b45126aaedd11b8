"""Results that are slow to compute, kept under the fingerprint of what they describe."""

from pathlib import Path
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError

from gcb.atomic import replacing
from gcb.folders import home_folder

Result = TypeVar("Result")


def results_folder() -> Path:
    return home_folder("cache", "results")


class Kept(Generic[Result]):
    def __init__(self, shape: TypeAdapter[Result], fingerprint: str, name: str) -> None:
        self._shape = shape
        self._path = results_folder() / f"{fingerprint}.{name}.json"

    def read(self) -> Result | None:
        try:
            return self._shape.validate_json(self._path.read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def write(self, result: Result) -> None:
        with replacing(self._path) as file:
            file.write(self._shape.dump_json(result))
