"""One prediction, followed down to its concepts, their sources and their sentences."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from gcb.bottleneck.classifier import Classifier
from gcb.explain.flip import smallest_flip
from gcb.explain.reading import Reading
from gcb.explain.scenario import Scenario
from gcb.explain.sentences import Sentence, matched
from gcb.explain.verdict import Verdict, verdict_of
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import Rows
from gcb.memo import kept_on_first_argument

NEW_NODE_ID = "(new node)"


class Source(NamedTuple):
    node: str
    share: float


@dataclass(frozen=True, eq=False)
class ConceptEvidence:
    name: str
    activation: float  # after interventions, before the gate
    contribution: float  # to the predicted class's logit
    gate: float
    off: bool
    explanation: "Explanation" = field(repr=False)

    @cached_property
    def sources(self) -> list[Source]:
        return self.explanation.sources(self.name)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    classifier: Classifier
    scenario: Scenario

    def __post_init__(self) -> None:
        _ = self.logits  # an unknown node or concept fails here, not at first use

    @cached_property
    def reading(self) -> Reading:
        return self.scenario.reading(self.classifier.placed)

    @property
    def node(self) -> str:
        return self.node_id(self.reading.row)

    @property
    def label(self) -> str | None:
        row = self.reading.row
        return None if row == NEW_NODE else self.classifier.graph.label(row)

    @cached_property
    def measured(self) -> Tensor:
        """(concepts,) activations before any is switched off or held."""
        return self.reading.position.activations(self.classifier.bottleneck.directions)[0]

    @cached_property
    def text_only_activations(self) -> Tensor:
        return self.reading.text_only.activations(self.classifier.bottleneck.directions)[0]

    @cached_property
    def switched_off(self) -> frozenset[int]:
        return frozenset(map(self.classifier.concept_index, self.scenario.off))

    @cached_property
    def activations(self) -> Tensor:
        values = self.measured.clone()
        for name, value in self.scenario.activations:
            values[self.classifier.concept_index(name)] = value
        for position in self.switched_off:
            values[position] = 0
        return values

    @cached_property
    def gated(self) -> Tensor:
        return self.activations * self.classifier.bottleneck.gates

    @cached_property
    def class_logits(self) -> Tensor:
        return self.classifier.bottleneck.predictor.logits(self.gated)

    @cached_property
    def class_contributions(self) -> Tensor:
        """(concepts, classes)."""
        return self.classifier.bottleneck.predictor.contributions(self.gated)

    @cached_property
    def ranking(self) -> list[int]:
        """Classes, the likeliest first."""
        return self.class_logits.argsort(descending=True, stable=True).tolist()

    @cached_property
    def speaks_for(self) -> list[int]:
        """Each concept's class here: the predicted one if it gets half of the largest push."""
        pushes = self.class_contributions
        most, favoured = pushes.max(dim=1)
        favoured[pushes[:, self.ranking[0]] >= most / 2] = self.ranking[0]
        return torch.where(most > 0, favoured, torch.tensor(self.classifier.speaks_for)).tolist()

    @cached_property
    def logits(self) -> dict[str, float]:
        return self._by_class(self.class_logits)

    @cached_property
    def probabilities(self) -> dict[str, float]:
        is_guess = torch.tensor(self.lacks_evidence)
        return self._by_class(self.classifier.probabilities(self.class_logits.double(), is_guess))

    @cached_property
    def lacks_evidence(self) -> bool:
        """Whether the node is empty or off topic. A concept set by hand counts as evidence."""
        is_weak = bool(self.classifier.lacks_evidence(self.reading.position))
        return is_weak and not self.scenario.activations

    @property
    def prediction(self) -> str:
        return self.classifier.classes[self.ranking[0]]

    @property
    def runner_up(self) -> str:
        return self.classifier.classes[self.ranking[1]]

    @property
    def confidence(self) -> float:
        return self.probabilities[self.prediction]

    @property
    def bias(self) -> float:
        """The predicted class's logit with every concept off."""
        nothing = torch.zeros_like(self.gated)
        return float(self.classifier.bottleneck.predictor.logits(nothing)[self.ranking[0]])

    @property
    def is_exact(self) -> bool:
        """Whether contributions and sources add up, rather than being leave-one-out effects."""
        return self.reading.is_exact and self.classifier.bottleneck.predictor.is_linear

    @cached_property
    def before(self) -> Self | None:
        """The explanation without the interventions, if there are any."""
        plain = self.scenario.plain()
        return None if plain == self.scenario else replace(self, scenario=plain)

    @cached_property
    def verdict(self) -> Verdict:
        return verdict_of(self)

    @property
    def concepts(self) -> list[ConceptEvidence]:
        """Every concept, the strongest contribution first."""
        columns = zip(
            self.classifier.concepts,
            self.activations.tolist(),
            self.class_contributions[:, self.ranking[0]].tolist(),
            self.classifier.bottleneck.gates.tolist(),
            strict=True,
        )
        evidence = [
            ConceptEvidence(*values, at in self.switched_off, self)
            for at, values in enumerate(columns)
        ]
        return sorted(evidence, key=lambda concept: (-concept.contribution, -concept.activation))

    @cached_property
    def flip(self) -> list[str] | None:
        return self.why_not(self.runner_up)

    def why_not(self, other: str) -> list[str] | None:
        """The fewest concepts whose removal gives the class `other`, or None."""
        target = self.classifier.class_index(other)
        found = smallest_flip(self.classifier.bottleneck.predictor, self.gated, target)
        return None if found is None else [self.classifier.concepts[at] for at in found]

    def shares(self, concept: str) -> tuple[Rows, Tensor]:
        """Rows, the node first, and each one's signed share of the match with the concept."""
        return _shares_of_one(self, self.classifier.concept_index(concept))

    def sources(self, concept: str, limit: int | None = None) -> list[Source]:
        """Who supplied a concept, the largest share first; empty if it is inactive."""
        if not self._has_sources(self.classifier.concept_index(concept)):
            return []
        rows, shares = self.shares(concept)
        largest, order = shares.topk(min(len(shares), limit or len(shares)))
        pairs = zip(rows[order.numpy()].tolist(), largest.tolist(), strict=True)
        return [Source(self.node_id(row), share) for row, share in pairs if share]

    def sentences(self, concept: str, node: str | None = None) -> list[Sentence]:
        """The title and sentences of this or another node, the best matches highlighted."""
        classifier = self.classifier
        row = self.reading.row if node in (None, self.node) else classifier.graph.row(node)
        vector = classifier.bottleneck.concepts.vectors[classifier.concept_index(concept)]
        return matched(classifier.placed.text_encoder, *self.title_and_text(row), vector)

    def node_id(self, row: int) -> str:
        return NEW_NODE_ID if row == NEW_NODE else self.classifier.graph.ids[row]

    def title_and_text(self, row: int) -> tuple[str, str]:
        if row == self.reading.row and self.scenario.text is not None:
            return "", self.scenario.text
        return self.classifier.graph.titles[row], self.classifier.graph.texts[row]

    def to_dict(self) -> dict[str, Any]:
        """What `gcb explain --json` prints."""
        before, sources = self.before, self._all_sources()
        return {
            "node": self.node,
            "label": self.label,
            "prediction": self.prediction,
            "summary": str(self.verdict),
            "probabilities": self.probabilities,
            "logits": self.logits,
            "bias": self.bias,
            "exact": self.is_exact,
            "runner_up": self.runner_up,
            "flip": self.flip,
            "before": before
            and {"prediction": before.prediction, "probabilities": before.probabilities},
            "concepts": [
                {
                    "name": concept.name,
                    "activation": concept.activation,
                    "contribution": concept.contribution,
                    "gate": concept.gate,
                    "off": concept.off,
                    "sources": sources.get(concept.name, []),
                }
                for concept in self.concepts
            ],
            "notes": list(self.classifier.bottleneck.notes),
        }

    def __repr__(self) -> str:
        return f"<Explanation of {self.node}: {self.verdict}>"

    def _by_class(self, values: Tensor) -> dict[str, float]:
        return dict(zip(self.classifier.classes, values.tolist(), strict=True))

    @cached_property
    def _sourced(self) -> list[int]:
        return np.flatnonzero((self.measured * self.activations).numpy()).tolist()

    def _has_sources(self, position: int) -> bool:
        return position in self._sourced

    def _shares(self, positions: list[int]) -> tuple[Rows, Tensor]:
        phrases = self.classifier.bottleneck.directions[positions]
        rows, parts = self.reading.parts(phrases)
        parts = parts.double()
        return rows, (parts / (self.reading.position.vectors @ phrases.T)).nan_to_num(0, 0, 0)

    def _all_sources(self) -> dict[str, list[dict[str, object]]]:
        """`sources` of every active concept, from one matrix product."""
        rows, shares = self._shares(self._sourced)
        ids = [self.node_id(row) for row in rows.tolist()]
        ordered, orders = shares.T.sort(descending=True)
        return {
            self.classifier.concepts[position]: [
                {"node": ids[at], "share": share}
                for at, share in zip(order, values, strict=True)
                if share
            ]
            for position, values, order in zip(
                self._sourced, ordered.tolist(), orders.tolist(), strict=True
            )
        }


@kept_on_first_argument
def _shares_of_one(explanation: Explanation, concept: int) -> tuple[Rows, Tensor]:
    rows, shares = explanation._shares([concept])
    return rows, shares[:, 0]
