"""Applying a model to more linked nodes than memory has room for the texts of."""

from collections.abc import Iterator, Sequence
from typing import BinaryIO

import numpy as np

from gcb import progress
from gcb.arrays import Halves, blocks
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.new_nodes import NewNodes, attached
from gcb.bottleneck.quoted import QuotedBottleneck, QuotedPresence
from gcb.concepts.finding import Uses
from gcb.graph.graph import Graph
from gcb.graph.lazy_texts import LazyGraph
from gcb.text.choice import require_readable
from gcb.text.words import Words

BATCH_ROWS = 2_000


def with_many_nodes(stored: ClassifiedGraph, new: Graph, scratch: BinaryIO) -> NewNodes:
    """As `with_new_nodes`, a batch of texts at a time, and with their vectors in `scratch`."""
    model, encoder = stored.bottleneck, stored.bottleneck.text_encoder
    new = LazyGraph.of(new)
    require_readable(encoder, new.documents)
    graph, others = attached(stored, new)
    for vectors in _vectors(stored, new):
        scratch.write(vectors.tobytes())
    for block in blocks(len(others), BATCH_ROWS):
        scratch.write(stored.embedded.features[others[block]].tobytes())
    scratch.flush()
    features: Halves = np.memmap(scratch, np.float16, "r").reshape(len(graph), -1).view(np.ndarray)
    embedded = EmbeddedGraph(LazyGraph.of(graph), features, encoder)
    if not isinstance(model, QuotedBottleneck):
        return NewNodes(model, model.presence(embedded, stored.presence), stored, len(new))

    uses = []
    for block in blocks(len(new), BATCH_ROWS):
        words = Words.of(embedded.passages(range(len(new))[block]), model.rules)
        uses.append(model.weighed(words, features[block]))
    if len(others):
        assert isinstance(stored.presence, QuotedPresence)
        uses.append(stored.presence.uses.take(others))
    return NewNodes(model, QuotedPresence(model, embedded, _concatenated(uses)), stored, len(new))


def _vectors(stored: ClassifiedGraph, new: Graph) -> Iterator[Halves]:
    with progress.stage("Embedding texts", len(new)) as advance:
        for block in blocks(len(new), BATCH_ROWS):
            with progress.reporting_to(progress.Silence()):
                vectors = stored.bottleneck.text_encoder.embed(new.documents[block])
            yield vectors
            advance(len(vectors))


def _concatenated(parts: Sequence[Uses]) -> Uses:
    counts = np.concatenate([[0], *(np.diff(part.first) for part in parts)])
    columns = zip(*((part.phrases, part.spans, part.weights) for part in parts), strict=True)
    return Uses(counts.cumsum(), *map(np.concatenate, columns))
