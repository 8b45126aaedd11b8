"""A fitted model whose concepts are cosines with a graph encoder's vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import torch

from gcb.arrays import Floats, Halves, Mask, largest_first
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Bottleneck, Presence, Trace
from gcb.bottleneck.spreading import Links
from gcb.graph.egonet import EgoNet, ego_net
from gcb.graph.graph import Rows
from gcb.paper.encoders.decoupled import DecoupledGCN
from gcb.paper.encoders.graph_encoder import Encoding
from gcb.paper.space import ConceptSpace, PlacedGraph, Positions

_MOST_LEFT_OUT = 20  # each leave-one-out effect runs the encoder once
_MOST_WEIGHED = 4000  # of a giant hub's ego-net, only the nodes with the most weight can lead


@dataclass(frozen=True, eq=False, kw_only=True)
class CosineBottleneck(Bottleneck):
    """`phrases` holds the vector of each concept's and each candidate's one phrase."""

    quotes: ClassVar[bool] = False

    space: ConceptSpace
    off_topic: float = 0.45  # of the best concept cosine that the graph's median text reaches

    @property
    def own_weight(self) -> float | None:
        encoder = self.space.encoder
        return float(encoder.own_weight) if isinstance(encoder, DecoupledGCN) else None

    @property
    def encoder_titles(self) -> tuple[str, str]:
        encoder, text_only = self.space.encoder, self.space.text_only_encoder
        alone = "same encoder, without edges" if text_only is None else f"{text_only.title} encoder"
        return f"{encoder.title} encoder", alone

    @cached_property
    def vectors(self) -> Floats:
        """(concepts, width)."""
        return self.phrases.named(concept.phrases[0] for concept in self.concepts).vectors

    @cached_property
    def directions(self) -> Floats:
        """(concepts, width): what positions are matched with."""
        return self.space.directions(self.vectors)

    def presence(
        self, embedded: EmbeddedGraph, earlier: Presence | None = None
    ) -> "CosinePresence":
        if not isinstance(earlier, CosinePresence):
            placed = PlacedGraph(embedded, self.space)
            return CosinePresence(self, placed, placed)
        is_same = earlier.embedded is embedded
        placed = earlier.placed if is_same else PlacedGraph(embedded, self.space)
        return CosinePresence(self, placed, earlier.home)

    def _deciding_parts(self) -> Iterator[object]:
        yield from (tensor.numpy() for tensor in self.space.arrays().values())


@dataclass(frozen=True, eq=False)
class CosinePresence(Presence):
    """The nodes' positions, which any phrase can be matched with."""

    bottleneck: CosineBottleneck
    placed: PlacedGraph
    home: PlacedGraph  # the model's own graph, which says what is on topic

    @property
    def embedded(self) -> EmbeddedGraph:  # type: ignore[override]
        """The graph whose nodes these are."""
        return self.placed.embedded

    def activations(self, rows: Rows) -> Floats:
        return self.placed.positions.take(rows).activations(self.bottleneck.directions)

    def alone(self, rows: Rows) -> Floats:
        return self.placed.alone.take(rows).activations(self.bottleneck.directions)

    def shown(self, rows: Rows) -> Floats:
        return self.activations(rows)

    def candidates(self, rows: Rows) -> Floats:
        model = self.bottleneck
        vectors = model.phrases.named(concept.phrases[0] for concept in model.candidates).vectors
        return self.placed.positions.take(rows).activations(model.space.directions(vectors))

    def lacks_evidence(self, rows: Rows, activations: Floats, *, alone: bool = False) -> Mask:
        positions = self.placed.alone if alone else self.placed.positions
        return self.is_off_topic(positions.vectors[rows])

    def is_off_topic(self, vectors: Floats) -> Mask:
        """Which of (nodes, width) positions are empty or far from every concept."""
        return self._best_match(vectors) <= self._evidence_bar

    def trace(self, focus: Focus) -> "CosineTrace":
        return CosineTrace(self, focus)

    @cached_property
    def _evidence_bar(self) -> float:
        matches = np.sort(self._best_match(self.home.typical_texts))
        return self.bottleneck.off_topic * max(0.0, float(matches[(len(matches) - 1) // 2]))

    def _best_match(self, vectors: Floats) -> Floats:
        best: Floats = Positions(vectors).activations(self.bottleneck.vectors).max(axis=1)
        return best


@dataclass(frozen=True, eq=False)
class CosineTrace(Trace):
    """Exact where the encoder spreads last and linearly; otherwise by leaving nodes out."""

    presence: CosinePresence
    focus: Focus

    @cached_property
    def activations(self) -> Floats:
        found: Floats = self._position.activations(self._directions)[0]
        return found

    @cached_property
    def text_only(self) -> Floats:
        space, position = self._placed.space, self._alone
        if space.text_only_encoder is not None:
            inputs, links = space.inputs(self.focus.own_features), Links.none(1)
            position = space.place(space.text_only_encoder(inputs, links.adjacency, links.degrees))
        found: Floats = position.activations(self._directions)[0]
        return found

    @property
    def is_exact(self) -> bool:
        return self._position.mix is not None

    def lacks_evidence(self) -> bool:
        return bool(self.presence.is_off_topic(self._position.vectors)[0])

    def shares(self, concepts: Sequence[int]) -> tuple[Rows, Floats]:
        directions = self._directions[list(concepts)]
        rows, parts = self._parts(directions)
        matches = self._position.vectors @ directions.T
        return rows, np.divide(parts, matches, out=np.zeros_like(parts), where=matches != 0)

    def influence(self, worth: Floats) -> tuple[Rows, Floats]:
        rows, weights = self.focus.reach
        among = np.arange(len(rows))
        if len(rows) > _MOST_WEIGHED:
            among = np.append(
                0, 1 + np.argpartition(-weights[1:], _MOST_WEIGHED)[: _MOST_WEIGHED - 1]
            )
        if not self.is_exact:
            return rows[among], weights[among]
        active = self.activations > 0
        return rows[among], np.abs(self._parts(self._directions[active], among)[1]) @ worth[active]

    def own_share(self, pushes: Floats) -> float:
        per_unit = np.divide(pushes, self.activations, out=0 * pushes, where=self.activations != 0)
        direction = per_unit @ self._directions
        whole = float(self._position.vectors[0] @ direction)
        if self.is_exact:
            own = float(self._parts(direction[None], np.zeros(1, np.int64))[1][0, 0])
            return own / whole if whole else 1.0
        own = max(0.0, whole - float(self._without_own_text[0] @ direction))
        others = max(0.0, whole - float(self._alone.vectors[0] @ direction))
        return own / (own + others) if others else 1.0

    @property
    def _placed(self) -> PlacedGraph:
        return self.presence.placed

    @property
    def _directions(self) -> Floats:
        return self.presence.bottleneck.directions

    @cached_property
    def _position(self) -> Positions:
        if not self.focus.is_changed:
            return self._placed.positions.take([self.focus.row])
        return self._locate(self.focus.ego, self.focus.own_features)

    @cached_property
    def _alone(self) -> Positions:
        if self.focus.text is None:
            return self._placed.alone.take([self.focus.row])
        space = self._placed.space
        return space.locate(space.inputs(self.focus.own_features), Links.none(1))

    def _parts(self, directions: Floats, among: Rows | None = None) -> tuple[Rows, Floats]:
        """Rows, the node first, and (rows, directions): what each supplies of each match."""
        if self._position.mix is None:
            rows, vectors = self._left_out
            return rows, (self._position.vectors - vectors) @ directions.T
        rows, weights = self.focus.reach
        if among is not None:
            rows, weights = rows[among], weights[among]
        own_scale, spread_scale = self._position.mix[0]
        scales = weights * spread_scale
        scales[0] += own_scale
        nodes = self._alone, self._placed.alone.take(rows[1:])
        return rows, np.vstack([_per_node(part, directions) for part in nodes]) * scales[:, None]

    @cached_property
    def _without_own_text(self) -> Floats:
        return self._locate(self.focus.ego, np.zeros_like(self.focus.own_features)).vectors

    @cached_property
    def _left_out(self) -> tuple[Rows, Floats]:
        focus = self.focus
        rows, weights = focus.reach
        closest = rows[1:][largest_first(weights[1:])[:_MOST_LEFT_OUT]]
        vectors = [self._without_own_text]
        for row in closest.tolist():
            gone = (*focus.without, row)
            ego = ego_net(focus.embedded.graph, focus.row, without=gone, links=focus.links)
            vectors.append(self._locate(ego, focus.own_features).vectors)
        return np.append(focus.row, closest), np.vstack(vectors)

    def _locate(self, ego: EgoNet, own_features: Halves) -> Positions:
        space = self._placed.space
        others = self._placed.inputs[torch.from_numpy(ego.rows[1:])]
        inputs = torch.cat([space.inputs(own_features), others])
        vectors, mix = space.encoder(inputs, ego.adjacency, ego.degrees)
        return space.place(Encoding(vectors[:1].clone(), None if mix is None else mix[:1].clone()))


def _per_node(alone: Positions, directions: Floats) -> Floats:
    """h · c. Without edges P²h = h, so `alone` holds h times the sum of its mix."""
    assert alone.mix is not None
    matches: Floats = alone.vectors @ directions.T / alone.mix.sum(axis=1)[:, None].clip(min=1e-12)
    return matches
