"""What the list of models says of each file, read without loading its graph."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as ZlibError

from pydantic import BaseModel

_LONGEST_MANIFEST = 64 * 2**20


class _Score(BaseModel):
    f1: float


class _Manifest(BaseModel):
    graph: str
    scores: dict[str, _Score] = {}


@dataclass(frozen=True)
class ModelSummary:
    """`graph` is None for a file that is no model. Scores are macro-F1, out of 100."""

    saved_at: datetime
    graph: str | None
    scores: dict[str, float]  # of "validation" and "test", where the graph has such nodes


def summarise(path: Path) -> ModelSummary | None:
    """None if the file has gone."""
    try:
        saved_at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    except OSError:
        return None
    try:
        with ZipFile(path) as archive, archive.open("model.json") as member:
            manifest = _Manifest.model_validate_json(member.read(_LONGEST_MANIFEST))
    except (OSError, BadZipFile, ZlibError, EOFError, KeyError, ValueError, RuntimeError):
        return ModelSummary(saved_at, None, {})
    scores = {part: score.f1 for part, score in manifest.scores.items()}
    return ModelSummary(saved_at, manifest.graph, scores)
