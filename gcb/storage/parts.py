"""A classified graph taken apart into what the file holds, and put together again."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.history import Provenance
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.predictor import Predictor, Thresholds
from gcb.bottleneck.quoted import QuotedBottleneck, QuotedPresence, phrases_of
from gcb.bottleneck.recipes import QuotedRecipe
from gcb.concepts.finding import Uses
from gcb.concepts.phrases import Phrases
from gcb.graph.graph import Graph, Part
from gcb.storage import graph_parts
from gcb.storage.manifest import Contents, CosineSettings, Manifest, QuotedSettings

Arrays = Mapping[str, NDArray[Any]]
_COLUMN = TypeAdapter(list[str])
_KEYWORDS: TypeAdapter[list[tuple[str, ...]] | None] = TypeAdapter(list[tuple[str, ...]] | None)


def taken_apart(
    model: ClassifiedGraph, provenance: Provenance
) -> tuple[Manifest, Contents, Arrays]:
    """All but the nodes' own strings."""
    graph, fitted = model.graph, model.bottleneck
    is_quoted = isinstance(model.presence, QuotedPresence)
    settings, arrays = _quoted_parts(model) if is_quoted else _cosine_parts(model)
    arrays |= predictor_arrays(fitted) | {
        "labels": graph.labels,
        "split": np.asarray(graph.split),
        "edges": graph.edges.astype(np.int32),
        "features": model.embedded.features,
    }
    arrays |= graph_parts.arrays_of(graph)
    if graph.unscored is not None:
        arrays["unscored"] = graph.unscored
    manifest, contents = described(
        model,
        settings,
        graph=graph.name,
        data_fingerprint=graph.fingerprint,
        data_report=graph.report,
        provenance=provenance,
        graph_classes=graph.classes,
        class_meanings=graph.class_meanings,
        **graph_parts.described(graph),
    )
    return manifest, contents, arrays


def predictor_arrays(fitted: Bottleneck) -> dict[str, NDArray[Any]]:
    """The weights and the bias of each layer, and any thresholds."""
    arrays: dict[str, NDArray[Any]] = {}
    for depth, (weights, bias) in enumerate(fitted.predictor.layers):
        arrays |= {f"predictor/weights{depth}": weights, f"predictor/bias{depth}": bias}
    if (thresholds := fitted.predictor.thresholds) is not None:
        arrays["predictor/thresholds"] = thresholds.logits
        arrays["predictor/emptiness"] = np.array(thresholds.emptiness)
    return arrays


def described(
    model: ClassifiedGraph, settings: QuotedSettings | CosineSettings, **of_the_graph: Any
) -> tuple[Manifest, Contents]:
    """`of_the_graph` holds the manifest's fields that the bottleneck does not know."""
    fitted = model.bottleneck
    manifest = Manifest(
        recipe=fitted.recipe,
        seed=fitted.seed,
        text_encoder=fitted.text_encoder,
        notes=fitted.notes,
        scores={part.name.lower(): score for part, score in model.scores.items()},
        concepts=fitted.names,
        **of_the_graph,
    )
    contents = Contents(
        classes=len(fitted.classes),
        concepts=fitted.concepts,
        candidates=fitted.candidates,
        phrases=fitted.phrases.names,
        guess_scale=fitted.guess_scale,
        settings=settings,
    )
    return manifest, contents


def put_together(
    manifest: Manifest, contents: Contents, arrays: Arrays, strings: Callable[[str, int], Any]
) -> ClassifiedGraph:
    """`strings` reads a member of the nodes' strings. Parts that disagree are a ValueError."""
    embedded = _embedded(manifest, arrays, strings)
    shared = shared_fields(manifest, contents, arrays, embedded.features.shape[1])
    graph, read = (
        embedded.graph,
        {concept.column for concept in (*contents.concepts, *contents.candidates)},
    )
    require(
        (graph.label_sets is None) == (shared["predictor"].thresholds is None),
        read <= {"", *graph.facts},
    )
    if isinstance(contents.settings, QuotedSettings):
        return _quoted(shared, contents.settings, arrays, embedded)
    return _cosine(shared, contents.settings, arrays, embedded)


def shared_fields(
    manifest: Manifest, contents: Contents, arrays: Arrays, width: int
) -> dict[str, Any]:
    """Those of any `Bottleneck`, whose text vectors have this width."""
    depths = range(sum(name.startswith("predictor/bias") for name in arrays))
    layers = ((arrays[f"predictor/weights{d}"], arrays[f"predictor/bias{d}"]) for d in depths)
    predictor = Predictor(tuple(layers), _thresholds(arrays, contents.classes))
    phrases = Phrases(contents.phrases, arrays["phrases"].astype(np.float32))
    shared: dict[str, Any] = {
        "recipe": manifest.recipe,
        "seed": manifest.seed,
        "text_encoder": manifest.text_encoder,
        "classes": manifest.graph_classes[: contents.classes],
        "concepts": contents.concepts,
        "candidates": contents.candidates,
        "phrases": phrases,
        "predictor": predictor,
        "notes": manifest.notes,
        "guess_scale": contents.guess_scale,
    }
    logits = predictor.logits(np.ones(len(contents.concepts), np.float32))
    require(
        phrases.vectors.shape == (len(phrases), width),
        len(predictor.layers) in (1, 2) and logits.shape == (contents.classes,),
        2 <= contents.classes <= len(manifest.graph_classes) and np.isfinite(logits).all(),
        isinstance(manifest.recipe, QuotedRecipe) == isinstance(contents.settings, QuotedSettings),
    )
    return shared


def _thresholds(arrays: Arrays, classes: int) -> Thresholds | None:
    if "predictor/thresholds" not in arrays:
        return None
    logits, emptiness = arrays["predictor/thresholds"], float(arrays["predictor/emptiness"])
    require(logits.shape == (classes,), np.isfinite(logits).all(), 0 < emptiness <= 1)
    return Thresholds(logits.astype(np.float32), emptiness)


def _embedded(
    manifest: Manifest, arrays: Arrays, strings: Callable[[str, int], Any]
) -> EmbeddedGraph:
    features = arrays["features"].astype(np.float16, copy=False)
    nodes, width = features.shape
    require(width)  # or any number of nodes would take no room
    ids, titles, texts = (
        _COLUMN.validate_python(strings(f"nodes/{name}.json", nodes))
        for name in ("ids", "titles", "texts")
    )
    split = arrays["split"].astype(np.int8)
    graph = Graph(
        ids=ids,
        titles=titles,
        texts=texts,
        labels=arrays["labels"].astype(np.int64),
        classes=manifest.graph_classes,
        class_meanings=manifest.class_meanings,
        edges=arrays["edges"].astype(np.int64),
        split=split,
        unscored=arrays["unscored"].astype(bool) if "unscored" in arrays else None,
        keywords=_KEYWORDS.validate_python(strings("nodes/keywords.json", nodes)),
        name=manifest.graph,
        report=manifest.data_report,
        **graph_parts.fields(manifest, arrays, lambda name: strings(name, nodes)),
    )
    require(
        len(ids) == len(titles) == len(texts) == nodes,
        graph.keywords is None or len(graph.keywords) == nodes,
        graph.unscored is None or graph.unscored.shape == (nodes,),
        graph.labels.shape == split.shape == (nodes,),
        graph.edges.shape[1:] == (2,),
        ((graph.edges >= 0) & (graph.edges < nodes)).all(),
        ((graph.labels >= -1) & (graph.labels < len(graph.classes))).all(),
        np.isin(split, list(Part)).all(),
        graph.class_meanings or len(graph.labelled_rows(Part.TRAIN)),
        len(graph.class_meanings) in (0, len(graph.classes)),
        graph_parts.fit_together(graph),
    )
    return EmbeddedGraph(graph, features, manifest.text_encoder)


def quoted_parts(fitted: QuotedBottleneck) -> tuple[QuotedSettings, dict[str, NDArray[Any]]]:
    """What it has beyond the `shared_fields`."""
    arrays: dict[str, NDArray[Any]] = {
        "phrases": fitted.phrases.vectors.astype(np.float16),
        "centre": fitted.centre,
        "phrase_centre": fitted.phrase_centre,
    }
    return QuotedSettings(fitted.alpha, fitted.rules, fitted.link_weights), arrays


def quoted_bottleneck(
    shared: dict[str, Any], settings: QuotedSettings, arrays: Arrays
) -> QuotedBottleneck:
    """From the `shared_fields` and the `quoted_parts`."""
    centres: dict[str, Any] = {
        name: arrays[name].astype(np.float32) for name in ("centre", "phrase_centre")
    }
    fitted = QuotedBottleneck(
        **shared,
        **centres,
        rules=settings.rules,
        alpha=settings.alpha,
        link_weights=settings.link_weights,
    )
    require(
        list(fitted.phrases.names) == phrases_of(fitted.concepts) and fitted.predictor.is_linear,
        all(centre.shape == fitted.phrases.vectors.shape[1:] for centre in centres.values()),
    )
    return fitted


def _quoted_parts(model: ClassifiedGraph) -> tuple[QuotedSettings, dict[str, NDArray[Any]]]:
    assert isinstance(model.presence, QuotedPresence)
    (settings, arrays), uses = quoted_parts(model.presence.bottleneck), model.presence.uses
    arrays |= {
        f"uses/{name}": getattr(uses, name) for name in ("first", "phrases", "spans", "weights")
    }
    return settings, arrays


def _quoted(
    shared: dict[str, Any], settings: QuotedSettings, arrays: Arrays, embedded: EmbeddedGraph
) -> ClassifiedGraph:
    fitted = quoted_bottleneck(shared, settings, arrays)
    uses = Uses(
        arrays["uses/first"].astype(np.int64, copy=False),
        arrays["uses/phrases"].astype(np.int32, copy=False),
        arrays["uses/spans"].astype(np.int32, copy=False),
        arrays["uses/weights"].astype(np.float32, copy=False),
    )
    count = len(uses.phrases)
    require(
        uses.first.shape == (len(embedded) + 1,) and (np.diff(uses.first) >= 0).all(),
        uses.first[0] == 0 and uses.first[-1] == count,
        uses.phrases.shape == uses.weights.shape == (count,) and uses.spans.shape == (count, 2),
        ((uses.phrases >= 0) & (uses.phrases < len(fitted.phrases))).all(),
    )
    return ClassifiedGraph(fitted, QuotedPresence(fitted, embedded, uses))


def _cosine_parts(model: ClassifiedGraph) -> tuple[CosineSettings, dict[str, NDArray[Any]]]:
    from gcb.paper.bottleneck import CosineBottleneck

    fitted = model.bottleneck
    assert isinstance(fitted, CosineBottleneck)
    space, text_only = fitted.space, fitted.space.text_only_encoder
    kinds = space.encoder.kind, None if text_only is None else text_only.kind
    arrays = {name: tensor.numpy() for name, tensor in space.arrays().items()}
    return CosineSettings(*kinds, fitted.off_topic), arrays | {"phrases": fitted.phrases.vectors}


def _cosine(
    shared: dict[str, Any], settings: CosineSettings, arrays: Arrays, embedded: EmbeddedGraph
) -> ClassifiedGraph:
    from gcb.paper.bottleneck import CosineBottleneck
    from gcb.paper.saved import restore_space

    width = embedded.features.shape[1]
    space = restore_space(arrays, settings.graph_encoder, settings.text_only_encoder, width)
    fitted = CosineBottleneck(**shared, space=space, off_topic=settings.off_topic)
    floors = space.floors(fitted.vectors)
    require(
        bool(space.inputs(embedded.features[:1]).isfinite().all()),
        np.isfinite(fitted.directions).all() and (floors is None or np.isfinite(floors).all()),
        {concept.phrases[0] for concept in fitted.candidates} <= set(fitted.phrases.names),
    )
    return ClassifiedGraph.of(fitted, embedded)


def require(*checks: object) -> None:
    """Sparse products trust their indices, so parts that disagree must never reach them."""
    if not all(checks):
        raise ValueError("the parts of the model do not fit together")
