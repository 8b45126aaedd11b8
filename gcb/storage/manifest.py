"""The JSON members of a model file."""

from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, TypeAdapter

from gcb.bottleneck.history import Provenance
from gcb.bottleneck.link_weights import LinkWeights
from gcb.bottleneck.metrics import Score
from gcb.bottleneck.recipes import Recipe
from gcb.concepts.concept import Concept
from gcb.graph.arcs import LinkType
from gcb.text.encoder import TextEncoder
from gcb.text.words import WordRules

FORMAT = 3


@dataclass(frozen=True)
class QuotedSettings:
    """What a `QuotedBottleneck` has beyond its arrays."""

    alpha: Annotated[float, Field(gt=0, le=1)]
    rules: WordRules
    link_weights: LinkWeights = field(default_factory=LinkWeights)


@dataclass(frozen=True)
class CosineSettings:
    """What a `CosineBottleneck` has beyond its arrays."""

    graph_encoder: str
    text_only_encoder: str | None
    off_topic: float


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """model.json."""

    format: int = FORMAT
    contains: str = "the graph's ids, titles, texts, keywords, labels, edges and named columns"
    graph: str
    data_fingerprint: str
    data_report: tuple[str, ...]
    recipe: Annotated[Recipe, Field(discriminator="kind")]
    seed: int
    text_encoder: TextEncoder
    notes: tuple[str, ...]
    provenance: Provenance
    scores: dict[str, Score] = field(default_factory=dict)
    graph_classes: tuple[str, ...]
    class_meanings: tuple[str, ...] = ()
    link_types: tuple[LinkType, ...] = ()
    columns: tuple[str, ...] = ()  # of the node table, whose cells the file holds
    facts: tuple[str, ...] = ()
    concepts: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Contents:
    """bottleneck.json."""

    classes: int  # the graph's first ones
    concepts: tuple[Concept, ...]
    candidates: tuple[Concept, ...]
    phrases: tuple[str, ...]
    guess_scale: float
    settings: QuotedSettings | CosineSettings


MANIFEST, CONTENTS = TypeAdapter(Manifest), TypeAdapter(Contents)
