"""One prediction, followed down to its concepts, their sources and their words."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Floats, largest_first
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.focus import Focus
from gcb.bottleneck.interface import Trace, Use
from gcb.errors import ModelError
from gcb.explain.class_verdict import class_verdict
from gcb.explain.flip import smallest_flip
from gcb.explain.quoting import quoted, reason_for
from gcb.explain.record import as_dict
from gcb.explain.scenario import Scenario
from gcb.explain.sentences import Sentence, matched
from gcb.explain.verdict import (
    ClassVerdict,
    Kind,
    Reason,
    Verdict,
    deciding_concepts,
    without_repeats,
)
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import JOINER, Rows
from gcb.memo import kept_on_first_argument

NEW_NODE_ID = "(new node)"
_NEARLY = 0.75


class Source(NamedTuple):
    """A node, and the share of a concept that it supplies."""

    node: str
    share: float


class Quote(NamedTuple):
    """Words exactly as they stand in a node's title or text, and their share of a concept."""

    node: str
    quote: str
    share: float


@dataclass(frozen=True, eq=False)
class ConceptEvidence:
    """One concept's part in a prediction."""

    name: str
    activation: float  # after interventions, before the gate
    contribution: float  # to the predicted class's logit
    gate: float
    off: bool
    explanation: "Explanation" = field(repr=False)

    @property
    def column(self) -> str:
        """The one that it reads; empty if it reads the texts."""
        return self.explanation.classified.column_of(self.name)

    @cached_property
    def sources(self) -> list[Source]:
        """The nodes that supply it, the largest share first."""
        return self.explanation.sources(self.name)

    @cached_property
    def quotes(self) -> list[Quote]:
        """The words behind it, the largest share first."""
        return self.explanation.quotes(self.name)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Arrays run over the model's concepts and classes, in its order."""

    classified: ClassifiedGraph
    scenario: Scenario

    def __post_init__(self) -> None:
        _ = self.logits  # an unknown node or concept fails here, not at first use

    @cached_property
    def trace(self) -> Trace:
        """Where the concepts come from."""
        return self.scenario.trace(self.classified)

    @property
    def focus(self) -> Focus:
        """The node and its ego-net."""
        return self.trace.focus

    @property
    def node(self) -> str:
        """Its id."""
        return self.node_id(self.focus.row)

    @property
    def label(self) -> str | None:
        """The class that the data gives it, if any."""
        row = self.focus.row
        return None if row == NEW_NODE else self.classified.graph.label(row)

    @property
    def measured(self) -> Floats:
        """(concepts,) activations before any is switched off or held."""
        return self.trace.activations

    @cached_property
    def switched_off(self) -> frozenset[int]:
        """Positions of concepts."""
        return frozenset(map(self.classified.concept_index, self.scenario.off))

    @cached_property
    def activations(self) -> Floats:
        """(concepts,) after the interventions, before gates."""
        values = self.measured.copy()
        for name, value in self.scenario.activations:
            values[self.classified.concept_index(name)] = value
        for position in self.switched_off:
            values[position] = 0
        return values

    @cached_property
    def gated(self) -> Floats:
        """(concepts,) what the predictor reads."""
        return self.activations * self.classified.gates

    @cached_property
    def class_logits(self) -> Floats:
        """(classes,)."""
        return self.classified.predictor.logits(self.gated) * self._scale

    @cached_property
    def class_contributions(self) -> Floats:
        """(concepts, classes)."""
        return self.classified.predictor.contributions(self.gated) * self._scale

    @cached_property
    def ranking(self) -> list[int]:
        """Classes, the likeliest first; of several labels, the furthest past its threshold."""
        ranking: list[int] = largest_first(self._margins).tolist()
        return ranking

    @cached_property
    def given(self) -> list[int]:
        """The predicted classes, in the order of `ranking`: one, or any number."""
        if not self.classified.gives_several:
            return self.ranking[:1]
        return self.ranking[: np.count_nonzero(self._margins > 0)]

    @cached_property
    def speaks_for(self) -> list[int]:
        """Each concept's class here: the one it belongs to, or the predicted one if it gives
        that nearly as much."""
        pushes, own = self.class_contributions, np.array(self.classified.speaks_for)
        for_own = pushes[np.arange(len(own)), own]
        given = np.array(self.given or self.ranking[:1])
        winners = given[pushes[:, given].argmax(axis=1)]
        for_winner = pushes[np.arange(len(own)), winners]
        is_near = (for_winner > 0) & (for_winner >= _NEARLY * for_own)
        favoured: list[int] = np.where(is_near, winners, own).tolist()
        return favoured

    @cached_property
    def logits(self) -> dict[str, float]:
        """By class. Without evidence they are scaled down, and so are their parts."""
        return self._by_class(self.class_logits)

    @cached_property
    def probabilities(self) -> dict[str, float]:
        """The softmax of `logits`; with several labels, the sigmoid of each."""
        return self._by_class(
            self.classified.predictor.probabilities(self.class_logits.astype(float))
        )

    @cached_property
    def lacks_evidence(self) -> bool:
        """Whether the model has nothing to go by. A concept set above 0 by hand is something."""
        return self.trace.lacks_evidence() and not any(v for _, v in self.scenario.activations)

    @property
    def prediction(self) -> str:
        """The likeliest class; with several labels, those that are given, which may be none."""
        return JOINER.join(self.classified.classes[at] for at in sorted(self.given))

    @property
    def runner_up(self) -> str:
        """The first class of `ranking` that is not predicted; empty if all are."""
        others = self.ranking[len(self.given) :]
        return self.classified.classes[others[0]] if others else ""

    @property
    def confidence(self) -> float:
        """The probability, from 0 to 1, that the whole prediction is right."""
        return float(self.classified.predictor.confidence(self.class_logits[None].astype(float))[0])

    @property
    def bias(self) -> float:
        """The predicted class's logit with every concept off."""
        nothing = np.zeros_like(self.gated)
        return float(self.classified.predictor.logits(nothing)[self.ranking[0]] * self._scale)

    @property
    def is_exact(self) -> bool:
        """Whether contributions and sources add up, rather than being leave-one-out effects."""
        return self.trace.is_exact and self.classified.predictor.is_linear

    @cached_property
    def before(self) -> Self | None:
        """The explanation without the interventions, if there are any."""
        plain = self.scenario.plain()
        return None if plain == self.scenario else replace(self, scenario=plain)

    @cached_property
    def verdict(self) -> Verdict:
        """The sentence."""
        is_what_if = self.scenario != self.scenario.plain()
        outcome = self.prediction, self.confidence, self.runner_up, is_what_if
        quotes = self.classified.bottleneck.quotes
        if self.classified.gives_several:
            classes = tuple(class_verdict(self, at) for at in self.given or self.ranking[:1])
            every = (each.reasons + each.against for each in classes if not self.lacks_evidence)
            cited_once = {reason.concept: reason for reasons in every for reason in reasons}
            kind: Kind = "nothing to quote" if self.lacks_evidence else "concepts"
            return Verdict(kind, *outcome, tuple(cited_once.values()), classes=classes)
        if self.lacks_evidence:
            return Verdict("nothing to quote" if quotes else "too little evidence", *outcome)
        first, second = self.class_contributions[:, self.ranking[:2]].T
        # An MLP also learns from a concept's absence, which is no reason to name it.
        pushes = np.where(self.gated > 0, first - second, 0)
        if not (cited := deciding_concepts(first, pushes)):
            return Verdict("default", *outcome)
        reasons = without_repeats(
            [self.reason(at) for at in cited], self.classified.concepts[first.argmax()]
        )
        measured = [at for at in cited if at not in self._held]
        if quotes or not measured:
            return Verdict("concepts", *outcome, reasons)
        own_share = self.trace.own_share(np.where(np.isin(range(len(pushes)), measured), pushes, 0))
        return Verdict("concepts", *outcome, reasons, own_share)

    @property
    def reasons(self) -> list[str]:
        """The names of the concepts that `verdict` cites, in its order."""
        return list(self.verdict.deciding)

    @property
    def concepts(self) -> list[ConceptEvidence]:
        """Every concept, the strongest contribution first."""
        columns = zip(
            self.classified.concepts,
            self.activations.tolist(),
            self.class_contributions[:, self.ranking[0]].tolist(),
            self.classified.gates.tolist(),
            strict=True,
        )
        evidence = [
            ConceptEvidence(*values, at in self.switched_off, self)
            for at, values in enumerate(columns)
        ]
        return sorted(evidence, key=lambda concept: (-concept.contribution, -concept.activation))

    @cached_property
    def flip(self) -> list[str] | None:
        """`why_not` the runner-up; with several labels, what takes the first class away."""
        if self.classified.gives_several:
            return self.toggling(self.classified.classes[self.ranking[0]])
        return self.why_not(self.runner_up)

    def why_not(self, other: str) -> list[str] | None:
        """The fewest concepts whose removal gives the class `other`, or None."""
        target = self.classified.class_index(other)
        return [] if target in self.given else self.toggling(other)

    def toggling(self, label: str) -> list[str] | None:
        """The fewest concepts whose removal gives a class or, of several, takes it away."""
        target = self.classified.class_index(label)
        found = smallest_flip(self.classified.predictor, self.gated, target)
        return None if found is None else [self.classified.concepts[at] for at in found]

    def why(self, label: str) -> ClassVerdict:
        """Why the node got one of several classes, or why it did not."""
        if not self.classified.gives_several:
            raise ModelError("This model gives one class; ask `why_not` of another.")
        return class_verdict(self, self.classified.class_index(label))

    def shares(self, concept: str) -> tuple[Rows, Floats]:
        """Rows, the node first, and each one's share of the concept."""
        return _shares_of_one(self.trace, self.classified.concept_index(concept))

    def sources(self, concept: str, limit: int | None = None) -> list[Source]:
        """Who supplied a concept, the largest share first; empty if it is inactive."""
        if not self._has_sources(self.classified.concept_index(concept)):
            return []
        rows, shares = self.shares(concept)
        order = largest_first(shares)[:limit]
        pairs = zip(rows[order].tolist(), shares[order].tolist(), strict=True)
        return [Source(self.node_id(row), share) for row, share in pairs if share]

    def quotes(self, concept: str, limit: int | None = None) -> list[Quote]:
        """The words behind a concept, the largest share first; empty if it is inactive."""
        at = self.classified.concept_index(concept)
        uses = self.trace.uses(at, limit) if self._has_sources(at) else []
        return [Quote(self.node_id(use.row), self.quoted(use), use.share) for use in uses]

    def quoted(self, use: Use) -> str:
        """The words of a use, as the node writes them."""
        return quoted(self.focus, use)

    def sentences(self, concept: str, node: str | None = None) -> list[Sentence]:
        """The title and sentences of this or another node, the best matches highlighted."""
        classified = self.classified
        row = self.focus.row if node in (None, self.node) else classified.graph.row(node)
        name = classified.concepts[classified.concept_index(concept)]
        return matched(classified.embedded.text_encoder, *self.focus.title_and_text(row), name)

    def node_id(self, row: int) -> str:
        """Of a row of the graph, or of the new node."""
        return NEW_NODE_ID if row == NEW_NODE else self.classified.graph.ids[row]

    def to_dict(self) -> dict[str, Any]:
        """What `gcb explain --json` prints."""
        return as_dict(self)

    def __repr__(self) -> str:
        return f"<Explanation of {self.node}: {self.verdict}>"

    def _by_class(self, values: NDArray[np.floating]) -> dict[str, float]:
        return dict(zip(self.classified.classes, values.tolist(), strict=True))

    @property
    def _scale(self) -> np.float32:
        return self.classified.bottleneck.scale_of_guesses if self.lacks_evidence else np.float32(1)

    @cached_property
    def _margins(self) -> Floats:
        return self.classified.predictor.margins(self.class_logits)

    @cached_property
    def _held(self) -> frozenset[int]:
        return frozenset(
            self.classified.concept_index(name) for name, _ in self.scenario.activations
        )

    @cached_property
    def sourced(self) -> list[int]:
        """The concepts that are present and not switched off."""
        sourced: list[int] = np.flatnonzero((self.measured != 0) & (self.activations != 0)).tolist()
        return sourced

    def _has_sources(self, position: int) -> bool:
        return position in self.sourced

    def reason(self, concept: int) -> Reason:
        """The words to cite for a concept."""
        name = self.classified.concepts[concept]
        if concept in self._held:
            return Reason(name, place="set")
        return reason_for(self.trace, concept, name, self.classified.bottleneck.link_weights)


@kept_on_first_argument
def _shares_of_one(trace: Trace, concept: int) -> tuple[Rows, Floats]:
    rows, shares = trace.shares([concept])
    return rows, shares[:, 0]
