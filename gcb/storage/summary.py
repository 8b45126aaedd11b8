"""What the list of models says of each file, read without loading its graph."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

from pydantic import BaseModel

from gcb.bottleneck.metrics import ENOUGH_NODES
from gcb.storage.members import DAMAGE, Members


class _Score(BaseModel):
    f1: float
    nodes: int = ENOUGH_NODES


class _Manifest(BaseModel):
    graph: str
    scores: dict[str, _Score] = {}


@dataclass(frozen=True)
class ModelSummary:
    """`graph` is None for a file that is no model. Scores are macro-F1, out of 100."""

    saved_at: datetime
    graph: str | None
    scores: dict[str, float]  # of "validation" and "test", where the graph has such nodes
    too_few: tuple[str, ...] = ()  # those of them with too few nodes to tell


def summarise(path: Path) -> ModelSummary | None:
    """None if the file has gone."""
    try:
        saved_at = datetime.fromtimestamp(path.stat().st_mtime).astimezone()
    except OSError:
        return None
    try:
        with ZipFile(path) as archive:
            manifest = _Manifest.model_validate_json(Members(archive).description("model.json"))
    except DAMAGE:
        return ModelSummary(saved_at, None, {})
    scores = {part: score.f1 for part, score in manifest.scores.items()}
    too_few = (part for part, score in manifest.scores.items() if score.nodes < ENOUGH_NODES)
    return ModelSummary(saved_at, manifest.graph, scores, tuple(too_few))
