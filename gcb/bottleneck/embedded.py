"""What a bottleneck reads: a graph's texts, their vectors, and its links."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gcb.arrays import Halves
from gcb.bottleneck.link_weights import LinkWeights
from gcb.bottleneck.spreading import Links
from gcb.graph.graph import Graph, Part, Rows
from gcb.graph.search import SearchIndex
from gcb.memo import few_kept_on_first_argument, kept_on_first_argument
from gcb.text.encoder import TextEncoder
from gcb.text.words import WordRules, Words, passage

_SAMPLE = 20_000


@dataclass(frozen=True, eq=False)
class EmbeddedGraph:
    """A graph with a vector for each text: the large arrays, which all edits of a model share."""

    graph: Graph
    features: Halves  # (nodes, width) unit vectors; zeros for a blank text
    text_encoder: TextEncoder

    @classmethod
    def of(cls, graph: Graph, text_encoder: TextEncoder) -> Self:
        """Embeds the texts, or reads their vectors from the cache."""
        return cls(graph, text_encoder.embed(graph.documents), text_encoder)

    def __len__(self) -> int:
        return len(self.graph)

    @cached_property
    def links(self) -> Links:
        """The edges, ready for spreading."""
        return Links(self.graph.adjacency, self.graph.degrees)

    @few_kept_on_first_argument
    def links_by(self, weights: LinkWeights) -> Links:
        """The edges, with each type and direction as heavy as `weights` says."""
        weighted = weights.links(self.graph)
        return self.links if weighted.adjacency is self.graph.adjacency else weighted

    def has_texts_of(self, other: "EmbeddedGraph") -> bool:
        """Whether the two differ only in links, labels or split."""
        mine, theirs = self.graph, other.graph
        same_words = mine.titles is theirs.titles and mine.texts is theirs.texts
        return same_words and self.features is other.features

    def passages(self, rows: Sequence[int]) -> list[str]:
        """Where these nodes' phrases are looked for."""
        titles, texts = self.graph.titles, self.graph.texts
        return [passage(titles[row], texts[row]) for row in rows]

    @kept_on_first_argument
    def words(self, rules: WordRules) -> Words:
        """The tokens of all `passages`."""
        return Words.of(self.passages(range(len(self))), rules)

    @cached_property
    def open_rows(self) -> Rows:
        """An even sample of all but the test nodes, for statistics shown while editing."""
        split = self.graph.split
        rows = np.arange(len(self)) if split is None else np.flatnonzero(split != Part.TEST)
        return rows[:: -(-len(rows) // _SAMPLE)]

    @cached_property
    def search(self) -> SearchIndex:
        """Finds nodes by id, title or words."""
        return SearchIndex(self.graph)

    @cached_property
    def fingerprint(self) -> str:
        """Identifies the graph, its split and its text vectors."""
        identity = f"{self.graph.fingerprint} {self.text_encoder}"
        return hashlib.sha256(identity.encode()).hexdigest()[:20]
