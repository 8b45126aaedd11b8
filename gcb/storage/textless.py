"""The members of a model file without texts."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.history import Provenance
from gcb.bottleneck.quoted import QuotedBottleneck
from gcb.explain.baseline import Baseline, Tally
from gcb.explain.familiarity import FEWEST_NODES, Familiarity
from gcb.explain.scorecard import Scorecard
from gcb.explain.textless import NoPresence, Origin, Textless
from gcb.storage import parts
from gcb.storage.manifest import Contents, Manifest, QuotedSettings

_CONTAINS = f"no text, title or id of any node; phrases that {FEWEST_NODES} or more texts use"


@dataclass(frozen=True)
class _Remembered:
    speaks_for: tuple[int, ...]
    tally: Tally
    flagged: float
    test: Scorecard | None


def taken_apart(model: ClassifiedGraph) -> tuple[Manifest, Contents, parts.Arrays, bytes]:
    """As `parts.taken_apart`, and then the content of baseline.json. The history is left out."""
    assert isinstance(model, Textless)
    fitted, origin, baseline = model.bottleneck, model.origin, model.baseline
    assert isinstance(fitted, QuotedBottleneck)
    settings, arrays = parts.quoted_parts(fitted)
    arrays |= parts.predictor_arrays(fitted) | {
        "familiarity/centre": model.familiarity.centre,
        "familiarity/landmarks": model.familiarity.landmarks.astype(np.float16),
        "familiarity/probe": model.familiarity.probe,
        "familiarity/weights": model.familiarity.weights,
        "baseline/confidence": baseline.confidence,
        "baseline/is_right": baseline.is_right,
        "usual_pushes": model.pushes.astype(np.float16),
    }
    manifest, contents = parts.described(
        model,
        settings,
        contains=_CONTAINS,
        graph=origin.graph,
        data_fingerprint=origin.data_fingerprint,
        data_report=(),
        provenance=Provenance(),
        graph_classes=fitted.classes,
    )
    remembered = _Remembered(origin.speaks_for, baseline.tally, baseline.flagged, baseline.test)
    return manifest, contents, arrays, TypeAdapter(_Remembered).dump_json(remembered)


def put_together(
    manifest: Manifest, contents: Contents, arrays: Mapping[str, NDArray[Any]], member: bytes
) -> Textless:
    """Parts that disagree are a ValueError."""
    known = TypeAdapter(_Remembered).validate_json(member)
    centre, landmarks, probe, weights = (
        arrays[f"familiarity/{name}"].astype(np.float32)
        for name in ("centre", "landmarks", "probe", "weights")
    )
    (width,), settings = centre.shape, contents.settings
    if not isinstance(settings, QuotedSettings):
        raise ValueError("only a model of quoted concepts can lack its texts")
    shared = parts.shared_fields(manifest, contents, arrays, width)
    fitted = parts.quoted_bottleneck(shared, settings, arrays)
    confidence, is_right = arrays["baseline/confidence"], arrays["baseline/is_right"]
    # Only a model of several labels needs them.
    pushes = arrays.get("usual_pushes", fitted.predictor.layers[0][0]).astype(np.float32)
    parts.require(
        pushes.shape == (len(fitted.concepts), len(fitted.classes)),
        len(landmarks) and landmarks.shape[1:] == (width,) and weights.shape == (4,),
        probe.ndim == 2 and probe.size and len(probe) == width + 1,
        confidence.ndim == 1 and confidence.shape == is_right.shape,
        len(known.speaks_for) == len(known.tally.concepts) == len(fitted.concepts),
        len(known.tally.classes) == len(fitted.classes) and known.tally.nodes > 0,
        all(0 <= label < len(fitted.classes) for label in known.speaks_for),
        manifest.scores.keys() <= {"validation", "test"},
    )
    return Textless(
        fitted,
        NoPresence(),
        Origin(manifest.graph, manifest.data_fingerprint, manifest.scores, known.speaks_for),
        Familiarity(centre, landmarks, probe, weights),
        Baseline(known.tally, known.flagged, confidence, is_right.astype(bool), known.test),
        pushes,
    )
