"""The model file: a zip of JSON and plain arrays. Reading it runs no code and contacts nobody."""

import json
import re
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo, is_zipfile

import numpy as np
import torch
from numpy.lib.format import read_array, write_array
from pydantic import TypeAdapter
from torch import Tensor

from gcb.atomic import replacing
from gcb.bottleneck.associations import Associations
from gcb.bottleneck.classifier import Classifier, PlacedGraph
from gcb.bottleneck.grounding import Grounding
from gcb.bottleneck.metrics import Score
from gcb.bottleneck.pipeline import Bottleneck
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.recipes import Recipe
from gcb.bottleneck.space import ConceptSpace
from gcb.concepts.phrases import Phrases
from gcb.encoders.graph_encoder import GraphEncoder
from gcb.encoders.registry import restore_encoder
from gcb.errors import ModelError
from gcb.experiments.results import results_folder
from gcb.explain.edits import Edit
from gcb.graph.graph import Graph, Part
from gcb.graph.limits import MAX_UNPACKED_BYTES
from gcb.text.encoder import TextEncoder

FORMAT = 2  # format 1 is the same, except that no recipe was `grounded`
MINED = "mined from the texts"
_RESULT_NAME = re.compile(r"results/([0-9a-f]+)\.[a-z-]+\.json")
_DAMAGE = (
    *(BadZipFile, zlib.error, EOFError, NotImplementedError, MemoryError, OSError),
    *(KeyError, IndexError, ValueError, TypeError, RuntimeError),
)


@dataclass(frozen=True)
class Provenance:
    """How a model came to be, beyond its recipe, seed and text encoder."""

    concept_source: str = MINED
    history: tuple[Edit, ...] = ()


@dataclass(frozen=True, kw_only=True)
class _Manifest:
    format: int = FORMAT
    contains: str = "the graph's ids, titles, texts, keywords, labels and edges"
    graph: str
    data_fingerprint: str
    data_report: tuple[str, ...]
    recipe: Recipe
    seed: int
    text_encoder: TextEncoder
    floor_quantile: float | None  # as training set it, which may differ from the recipe's
    graph_encoder: str
    text_only_encoder: str | None
    notes: tuple[str, ...]
    provenance: Provenance
    scores: dict[str, Score] = field(default_factory=dict)
    graph_classes: tuple[str, ...]
    concepts: tuple[str, ...]
    candidates: tuple[str, ...]


_MANIFEST = TypeAdapter(_Manifest)
_COLUMN = TypeAdapter(list[str])
_KEYWORDS: TypeAdapter[list[tuple[str, ...]] | None] = TypeAdapter(list[tuple[str, ...]] | None)


def require_free(path: Path, *, overwrite: bool) -> None:
    """Refuse a place where saving would fail or lose something, before any work is done."""
    if path.is_dir():
        raise ModelError(f"{path} is a folder; name a file, such as {path / 'model.gcb'}.")
    if not path.parent.is_dir():
        raise ModelError(f"The folder {path.parent} does not exist; create it or choose another.")
    if path.exists() and not overwrite:
        raise ModelError(
            f"{path} already exists; choose another name, or ask to replace it (--overwrite)."
        )


def save(
    classifier: Classifier, provenance: Provenance, path: Path, *, overwrite: bool, results: bool
) -> None:
    require_free(path, overwrite=overwrite)
    try:
        with replacing(path) as file:
            write(classifier, provenance, file, results=results)
            require_free(path, overwrite=overwrite)  # someone may have been quicker
    except OSError as error:
        raise ModelError(
            f"The model could not be saved as {path} ({error.strerror}); nothing was changed."
        ) from error


def write(
    classifier: Classifier, provenance: Provenance, file: IO[bytes], *, results: bool
) -> None:
    """`results` takes the cached curves and black-box scores along."""
    graph, fitted = classifier.graph, classifier.bottleneck
    text_only = fitted.space.text_only_encoder
    manifest = _Manifest(
        graph=graph.name,
        data_fingerprint=graph.fingerprint,
        data_report=graph.report,
        recipe=fitted.recipe,
        seed=fitted.seed,
        text_encoder=classifier.placed.text_encoder,
        floor_quantile=fitted.space.floor_quantile,
        graph_encoder=fitted.space.encoder.kind,
        text_only_encoder=None if text_only is None else text_only.kind,
        notes=fitted.notes,
        provenance=provenance,
        scores={part.name.lower(): score for part, score in classifier.scores.items()},
        graph_classes=graph.classes,
        concepts=fitted.concepts.names,
        candidates=fitted.candidates.names,
    )
    with ZipFile(file, "w") as archive:

        def put(name: str, content: bytes | str) -> None:
            # A ZipInfo carries no clock time, so equal models are equal files.
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED, 1)

        put("model.json", _MANIFEST.dump_json(manifest, indent=1))
        for column in ("ids", "titles", "texts"):
            put(f"nodes/{column}.json", json.dumps(getattr(graph, column)))
        put("nodes/keywords.json", json.dumps(graph.keywords))
        for name, array in _arrays(classifier).items():
            with archive.open(ZipInfo(f"arrays/{name}.npy"), "w", force_zip64=True) as member:
                write_array(member, np.asarray(array), allow_pickle=False)
        for fingerprint in _fingerprints(classifier) if results else ():
            for kept in sorted(results_folder().glob(f"{fingerprint}.*.json")):
                put(f"results/{kept.name}", kept.read_bytes())


def is_model_file(path: Path) -> bool:
    """Tells a model from a zipped graph."""
    if path.suffix == ".gcb" or not is_zipfile(path):
        return path.suffix == ".gcb"
    with ZipFile(path) as archive:
        return "model.json" in archive.namelist()


def load(path: Path) -> tuple[Classifier, Provenance]:
    if not path.is_file():
        raise ModelError(f"There is no model file {path}; make one with `gcb train`.")
    try:
        with ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // 2**30
                raise ModelError(f"{path.name} unpacks to more than the limit of {limit} GiB.")
            described = archive.read("model.json")
            if (version := json.loads(described)["format"]) > FORMAT:
                raise ModelError(
                    f"{path.name} is in format {version}, and this GCB reads up to format "
                    f"{FORMAT}; upgrade GCB to open it."
                )
            manifest = _MANIFEST.validate_json(described)
            classifier = _classifier(archive, manifest)
            _require_consistent(classifier)
            _keep_results(archive, classifier)
    except PermissionError as error:
        raise ModelError(f"{error.filename} cannot be opened: {error.strerror}.") from error
    except _DAMAGE as error:
        raise ModelError(
            f"{path.name} is damaged or is not a GCB model; copy it again, or train it anew."
        ) from error
    return classifier, manifest.provenance


def _arrays(classifier: Classifier) -> dict[str, Any]:
    graph, fitted = classifier.graph, classifier.bottleneck
    arrays: dict[str, Any] = {
        "labels": graph.labels,
        "split": graph.split,
        "edges": graph.edges.astype(np.int32),
        "features": classifier.placed.features,
        "reference": fitted.space.reference,
        "classes": fitted.class_names.vectors,
        "candidates": fitted.candidates.vectors,
        "concepts": fitted.concepts.vectors,
        "gates": fitted.gates,
    }
    for depth, (weights, bias) in enumerate(fitted.predictor.layers):
        arrays |= {f"predictor/weights{depth}": weights, f"predictor/bias{depth}": bias}
    encoders = {"encoder": fitted.space.encoder, "text_only": fitted.space.text_only_encoder}
    for role, encoder in encoders.items():
        if encoder is not None:
            arrays |= {f"{role}/{name}": value for name, value in encoder.state_dict().items()}
    return arrays | fitted.space.learned


def _classifier(archive: ZipFile, manifest: _Manifest) -> Classifier:
    def array(name: str) -> Any:
        with archive.open(f"arrays/{name}.npy") as member:
            return read_array(member, allow_pickle=False)

    def tensor(name: str) -> Tensor:
        return torch.from_numpy(array(name))

    def group(role: str) -> dict[str, Tensor]:
        prefix = f"arrays/{role}/"
        names = (n[len(prefix) : -len(".npy")] for n in archive.namelist() if n.startswith(prefix))
        return {name: tensor(f"{role}/{name}") for name in names}

    def encoder(kind: str, role: str) -> GraphEncoder:
        return restore_encoder(kind, features.shape[1], group(role))

    def column(name: str) -> list[str]:
        return _COLUMN.validate_python(json.loads(archive.read(f"nodes/{name}.json")))

    features, layers, class_vectors = tensor("features"), group("predictor"), tensor("classes")
    graph = Graph(
        ids=column("ids"),
        titles=column("titles"),
        texts=column("texts"),
        labels=array("labels").astype(np.int64),
        classes=manifest.graph_classes,
        edges=array("edges").astype(np.int64),
        split=array("split").astype(np.int8),
        keywords=_KEYWORDS.validate_python(json.loads(archive.read("nodes/keywords.json"))),
        name=manifest.graph,
        report=manifest.data_report,
    )
    text_only = manifest.text_only_encoder
    space = ConceptSpace(
        encoder(manifest.graph_encoder, "encoder"),
        tensor("reference"),
        manifest.floor_quantile,
        None if text_only is None else encoder(text_only, "text_only"),
        Associations(**group("associations")) if manifest.recipe.grounded else None,
        Grounding(**group("grounding")) if manifest.recipe.grounded else None,
    )
    depths = range(len(layers) // 2)
    bottleneck = Bottleneck(
        recipe=manifest.recipe,
        seed=manifest.seed,
        space=space,
        class_names=Phrases(graph.classes[: len(class_vectors)], class_vectors),
        candidates=Phrases(manifest.candidates, tensor("candidates")),
        concepts=Phrases(manifest.concepts, tensor("concepts")),
        gates=tensor("gates"),
        predictor=Predictor(tuple((layers[f"weights{d}"], layers[f"bias{d}"]) for d in depths)),
        notes=manifest.notes,
    )
    return Classifier(PlacedGraph(graph, features, manifest.text_encoder, space), bottleneck)


def _require_consistent(classifier: Classifier) -> None:
    """Sparse products trust their indices, so parts that disagree must never reach them."""
    graph, fitted, features = classifier.graph, classifier.bottleneck, classifier.placed.features
    assert graph.split is not None
    nodes, width = features.shape
    phrase_sets = (fitted.class_names, fitted.candidates, fitted.concepts)
    logits = fitted.predictor.logits(fitted.gates)
    checks = (
        len(graph.ids) == len(graph.titles) == len(graph.texts) == nodes,
        graph.keywords is None or len(graph.keywords) == nodes,
        graph.labels.shape == graph.split.shape == (nodes,),
        graph.edges.shape[1:] == (2,),
        ((graph.edges >= 0) & (graph.edges < nodes)).all(),
        ((graph.labels >= -1) & (graph.labels < len(graph.classes))).all(),
        np.isin(graph.split, list(Part)).all() and len(graph.labelled_rows(Part.TRAIN)),
        all(phrases.vectors.shape == (len(phrases), width) for phrases in phrase_sets),
        fitted.space.reference.shape[1:] == (width,),
        fitted.space.inputs(features[:1]).isfinite().all() and fitted.directions.isfinite().all(),
        fitted.gates.shape == (len(fitted.concepts),),
        logits.shape == (len(fitted.class_names),) and logits.isfinite().all(),
    )
    if not all(checks):
        raise ValueError("the parts of the model do not fit together")


def _fingerprints(classifier: Classifier) -> tuple[str, str]:
    return classifier.placed.fingerprint, classifier.fingerprint


def _keep_results(archive: ZipFile, classifier: Classifier) -> None:
    """Only results about this very model are taken, and none replaces one computed here."""
    for name in archive.namelist():
        if (match := _RESULT_NAME.fullmatch(name)) and match[1] in _fingerprints(classifier):
            kept = results_folder() / name.removeprefix("results/")
            if not kept.exists():
                with replacing(kept) as file:
                    file.write(archive.read(name))
