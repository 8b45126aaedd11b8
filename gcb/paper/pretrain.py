"""Pretraining a graph encoder: sample instances, annotate them, align the two (section 3.1)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from gcb import progress
from gcb.concepts.llm import LLMSource
from gcb.concepts.phrases import Phrases
from gcb.errors import ConceptError, GraphError
from gcb.graph.graph import UNLABELLED, Graph
from gcb.graph.instances import Instance, sample_instance
from gcb.graph.splits import visible_rows
from gcb.paper.annotations import keyword_annotations, mined_annotations
from gcb.paper.encoders.contrastive import STEPS, Annotated, train_encoder
from gcb.paper.encoders.encoder_file import PretrainedEncoder, space_of, text_marks
from gcb.paper.encoders.registry import encoder_class
from gcb.text.encoder import TextEncoder
from gcb.text.mining import mine_phrases

INSTANCES = 1000
Annotations = Literal["mined", "keywords"] | LLMSource


def pretrain(
    graphs: Sequence[Graph],
    text_encoder: TextEncoder,
    *,
    kind: str = "decoupled",
    annotations: Annotations = "mined",
    seed: int = 0,
    instances: int = INSTANCES,
    steps: int = STEPS,
) -> PretrainedEncoder:
    """A frozen encoder, trained on `instances` ego-nets of each graph.

    No label is read, and nodes marked as test are hidden along with their edges.
    """
    encoder_class(kind)  # a mistyped kind must fail before any request is paid for
    graphs = [_unlabelled(graph) for graph in graphs]
    annotated = annotate(graphs, text_encoder, annotations, seed, instances)
    marks = np.concatenate([text_marks(graph) for graph in graphs])
    return PretrainedEncoder(
        encoder=train_encoder(kind, annotated, seed, steps),
        space=space_of(text_encoder),
        graphs=tuple(graph.name for graph in graphs),
        annotations=_description(annotations),
        instances=len(annotated),
        seed=seed,
        seen=np.unique(marks[marks != 0]),
    )


def annotate(
    graphs: Sequence[Graph],
    text_encoder: TextEncoder,
    annotations: Annotations,
    seed: int,
    count: int = INSTANCES,
) -> list[Annotated]:
    """Instances of the graphs with their concepts. Those for which none is found are left out."""
    if not graphs:
        raise GraphError("Pretraining needs at least one graph.")
    samples = [(graph, _sample(graph, count, seed)) for graph in graphs]
    if isinstance(annotations, LLMSource):
        concepts = annotations.annotate(samples)
    elif annotations == "keywords":
        concepts = [names for sample in samples for names in _keywords(*sample)]
    elif annotations == "mined":
        return [item for sample in samples for item in _mine_and_annotate(*sample, text_encoder)]
    else:
        raise ConceptError(f"There are no annotations {annotations!r}; choose mined or keywords.")
    instances = [instance for _, sampled in samples for instance in sampled]
    features = [block for sample in samples for block in _features(*sample, text_encoder)]
    names = list(dict.fromkeys(name for own in concepts for name in own))
    return _annotated(instances, features, concepts, Phrases.embed(names, text_encoder))


def annotate_view(view: Graph, features: Tensor, mined: Phrases, seed: int) -> list[Annotated]:
    """As `annotate` with mined phrases, for a graph that training has embedded and mined."""
    instances = _sample(view, INSTANCES, seed)
    return _with_mined(view, instances, [features[item.rows] for item in instances], mined)


def _description(annotations: Annotations) -> str:
    if isinstance(annotations, LLMSource):
        return f"concepts from {annotations.description}"
    return "mined phrases" if annotations == "mined" else "the nodes' keywords"


def _unlabelled(graph: Graph) -> Graph:
    visible = graph.subgraph(visible_rows(graph))
    return replace(visible, labels=np.full(len(visible), UNLABELLED), classes=(), split=None)


def _sample(graph: Graph, count: int, seed: int) -> list[Instance]:
    worded = np.flatnonzero([bool(text.strip()) for text in graph.documents])
    if len(worded) < 2:
        raise GraphError(
            f"Pretraining needs at least 2 nodes that have text and are not marked as test; "
            f"{graph.name} has {len(worded)}."
        )
    random = np.random.default_rng(seed)
    return [sample_instance(graph, row, random) for row in random.permutation(worded)[:count]]


def _features(graph: Graph, instances: list[Instance], text_encoder: TextEncoder) -> list[Tensor]:
    """Only the sampled nodes are embedded, however large the graph."""
    rows = np.unique(np.concatenate([instance.rows for instance in instances]))
    vectors = torch.from_numpy(text_encoder.embed([graph.documents[row] for row in rows]))
    return [vectors[np.searchsorted(rows, instance.rows)] for instance in instances]


def _keywords(graph: Graph, instances: list[Instance]) -> list[list[str]]:
    keywords = graph.keywords or [()] * len(graph)
    concepts = [keyword_annotations(keywords, instance) for instance in instances]
    if (found := sum(map(bool, concepts))) < 2:
        raise ConceptError(
            f"Only {found} of the {len(instances):,} sampled ego-nets of {graph.name} have "
            "keywords. Add a `keywords` column, or annotate with mined phrases."
        )
    return concepts


def _mine_and_annotate(
    graph: Graph, instances: list[Instance], text_encoder: TextEncoder
) -> list[Annotated]:
    with progress.stage("Mining phrases"):
        names = mine_phrases(graph.documents)
    if not names:
        raise ConceptError(f"The texts of {graph.name} hold no phrases; check the text column.")
    features = _features(graph, instances, text_encoder)
    return _with_mined(graph, instances, features, Phrases.embed(names, text_encoder))


def _with_mined(
    graph: Graph, instances: list[Instance], features: list[Tensor], mined: Phrases
) -> list[Annotated]:
    concepts = [
        mined_annotations(graph, instance, block, mined)
        for instance, block in zip(instances, features, strict=True)
    ]
    return _annotated(instances, features, concepts, mined)


def _annotated(
    instances: list[Instance], features: list[Tensor], concepts: list[list[str]], phrases: Phrases
) -> list[Annotated]:
    vectors = torch.from_numpy(phrases.vectors)
    position = {name: position for position, name in enumerate(phrases.names)}
    return [
        Annotated(instance, block, vectors[[position[name] for name in names]])
        for instance, block, names in zip(instances, features, concepts, strict=True)
        if names
    ]
