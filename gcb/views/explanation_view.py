"""An explanation, arranged for the templates that the app, reports and notebooks share."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.new_nodes import NewNodes
from gcb.explain.explanation import Explanation
from gcb.explain.neighbourhood import Link, Neighbourhood, neighbourhood
from gcb.explain.profiles import Profile, concept_profiles, weights_per_class
from gcb.explain.scenario import Scenario
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import Part
from gcb.memo import kept_on_first_argument
from gcb.views.clouds import Word, cloud_pair
from gcb.views.ego_figure import Figure, ego_figure, link_types, main_first, predicted_classes
from gcb.views.evidence import SourceRow, marked_cells, marked_text, sources_of
from gcb.views.link_lines import dashes, link_words
from gcb.views.marks import MarkedText, Stretch

_CLASSES_SHOWN = 4
_OWN, _OTHERS = 5, 3  # concepts listed at first: for the predicted class, and for others
_NEGLIGIBLE = 0.04  # of the strongest concept
_CLEARLY = 0.25  # of what a concept gives its own class
_PART_WORDS = {
    Part.TRAIN: "seen in training",
    Part.VALIDATION: "held out (validation)",
    Part.TEST: "held out (test)",
    Part.UNUSED: "",
}


@dataclass(frozen=True)
class ConceptRow:
    """A concept under the class that it speaks for or, of several labels, the one looked at."""

    name: str
    speaks_for: int
    contribution: float  # to that class's logit, now
    measured: float  # and without the interventions on concepts
    activation: float
    gate: float
    off: bool
    held: bool
    opposes: bool  # whether it speaks clearly against the class first predicted


@dataclass(frozen=True)
class ConceptGroups:
    """The strongest first, in each."""

    own: list[ConceptRow]  # for the class first predicted
    others: list[ConceptRow]  # for other classes; of several labels, against the one looked at
    weaker: list[ConceptRow]  # of either kind, shown on request
    absent: list[str]

    @cached_property
    def longest(self) -> float:
        """The length of a full bar, in logits."""
        rows = self.own + self.others
        return max([1e-9, *(max(abs(row.contribution), abs(row.measured)) for row in rows)])

    @cached_property
    def total(self) -> float:
        """All the evidence, in logits."""
        return max(1e-9, sum(abs(r.contribution) for r in self.own + self.others + self.weaker))


@dataclass(frozen=True)
class NeighbourRow:
    """A drawn neighbour."""

    row: int
    predicted: list[int]
    is_direct: bool
    share: float  # of the selected concept, or 0 without one
    link: Link | None  # of a direct one, unless links are plain

    @property
    def how_linked(self) -> str:
        if self.link is not None:
            return link_words(self.link)
        return "linked directly" if self.is_direct else "two links away"


@kept_on_first_argument
def _measured(classified: ClassifiedGraph, scenario: Scenario) -> Explanation:
    return Explanation(classified, scenario)


@kept_on_first_argument
def _neighbourhood(measured: Explanation, concept: str | None) -> Neighbourhood:
    return neighbourhood(measured, concept)


@dataclass(frozen=True, eq=False)
class ExplanationView:
    explanation: Explanation
    concept: str | None = None  # the selected one
    rival: str | None = None  # the class of "why not?"
    live: bool = False  # whether its controls reach a server
    lists_all: bool = False  # the weaker concepts too
    about: str | None = None  # of several labels, the class that was chosen to be looked at

    @property
    def classified(self) -> ClassifiedGraph:
        return self.explanation.classified

    @cached_property
    def measured(self) -> Explanation:
        """Before switches and sliders. It orders the list, so rows stay put under the pointer."""
        return _measured(self.classified, self.explanation.scenario.as_measured())

    @property
    def several(self) -> bool:
        return self.classified.gives_several

    @cached_property
    def looked_at(self) -> int:
        """The class whose concepts are listed."""
        if self.several and self.about is not None:
            return self.classified.class_index(self.about)
        return self.measured.ranking[0]

    @cached_property
    def class_choices(self) -> list[int]:
        """The classes that can be looked at with one click: those given, and those asked about."""
        asked = [] if self.rival is None else [self.classified.class_index(self.rival)]
        first = self.measured.given or self.measured.ranking[:1]
        return list(dict.fromkeys([*first, *self.explanation.given, *asked, self.looked_at]))

    def each_class(self) -> list["ExplanationView"]:
        """A report has nothing to click, so it looks at all of `class_choices`."""
        return [replace(self, about=self.classified.classes[at]) for at in self.class_choices]

    def citing(self, concept: str) -> str | None:
        """The class to look at for a concept: another only if the sentence cites it there alone."""
        said = self.explanation.verdict.classes
        names = [each.name for each in said if concept in (r.concept for r in each.reasons)]
        is_elsewhere = names and self.classified.classes[self.looked_at] not in names
        return names[0] if is_elsewhere else self.about

    @cached_property
    def thresholds(self) -> list[float] | None:
        """The probability from which each of several classes is given."""
        cuts = self.classified.predictor.thresholds
        return None if cuts is None else cuts.probabilities.tolist()

    @property
    def come_and_gone(self) -> tuple[list[int], list[int]]:
        """The classes that the interventions brought, and those that they took away."""
        now, was = self.explanation.given, (self.explanation.before or self.explanation).given
        return [at for at in now if at not in was], [at for at in was if at not in now]

    @property
    def labels(self) -> list[int]:
        row = self.explanation.focus.row
        return [] if row == NEW_NODE else self.classified.graph.labels_of(row)

    @property
    def agreement(self) -> str:
        """Of the prediction with the labels."""
        labels, given = set(self.labels), set(self.explanation.given)
        return "agrees" if labels == given else "partly agrees" if labels & given else "disagrees"

    @property
    def role(self) -> str:
        row, split = self.explanation.focus.row, self.classified.graph.split
        return "" if row == NEW_NODE or split is None else _PART_WORDS[Part(split[row])]

    @property
    def quotes(self) -> bool:
        """Whether concepts rest on quoted words, rather than on resemblance."""
        return self.classified.bottleneck.quotes

    @property
    def takes_label(self) -> bool:
        """Only the model's own nodes do, and only under the default recipe."""
        is_new = self.explanation.scenario.node is None or isinstance(self.classified, NewNodes)
        return self.quotes and not is_new

    @cached_property
    def selected(self) -> int | None:
        """The position of `concept`."""
        return None if self.concept is None else self.classified.concept_index(self.concept)

    @property
    def text(self) -> MarkedText:
        return marked_text(self.measured, self.measured.focus.row, self.concept)

    @property
    def cells(self) -> dict[str, tuple[Stretch, ...]]:
        return marked_cells(self.measured)

    def text_of(self, neighbour: NeighbourRow) -> MarkedText:
        """Abridged. Only quotes are marked in it."""
        return marked_text(self.measured, neighbour.row, None).abridged()

    @property
    def ignores_neighbours(self) -> bool:
        return self.classified.bottleneck.own_weight == 1

    @property
    def encoder_titles(self) -> tuple[str, str]:
        return self.classified.bottleneck.encoder_titles

    @cached_property
    def neighbourhood(self) -> Neighbourhood:
        return _neighbourhood(self.measured, self.concept)

    @property
    def figure(self) -> Figure:
        return ego_figure(self.explanation, self.neighbourhood)

    @property
    def link_dashes(self) -> dict[str, tuple[int, ...]]:
        return dashes(self.neighbourhood, link_types(self.classified.graph))

    @cached_property
    def neighbour_classes(self) -> list[list[int]]:
        return predicted_classes(self.explanation, self.neighbourhood)

    @cached_property
    def neighbours(self) -> list[NeighbourRow]:
        """Those drawn, the largest first."""
        shown, predicted = self.neighbourhood, self.neighbour_classes
        rows = shown.rows.tolist()
        shares = [0.0] * len(rows) if shown.shares is None else np.nan_to_num(shown.shares).tolist()
        return [
            NeighbourRow(
                rows[at], predicted[at], shown.hops[at] == 1, shares[at], shown.links.get((0, at))
            )
            for at in main_first(shown)
        ]

    @property
    def narrows_clouds(self) -> bool:
        """Whether they hold only the concepts that speak for the class that is looked at."""
        return self.several and self.live and len(self.class_choices) > 1

    @property
    def clouds(self) -> tuple[list[Word], list[Word]]:
        """Of the node alone, and with its neighbours."""
        pair = np.array([self.measured.trace.text_only, self.measured.measured])
        if self.narrows_clouds:
            pair *= self.classified.class_weights[:, self.looked_at] > 0
        return cloud_pair(self.classified.concepts, *pair.tolist())

    @property
    def classes_shown(self) -> list[str]:
        """The likeliest classes and all given ones, in their order before the interventions."""
        now, before = self.explanation, self.explanation.before or self.explanation
        needed = now.ranking[:2]
        if self.several:
            needed = [*before.given, *self.class_choices, *now.ranking[: len(now.given) + 1]]
        shown = list(dict.fromkeys([*needed, *before.ranking]))
        shown = shown[: max(_CLASSES_SHOWN - self.several, len(set(needed)))]
        return [self.classified.classes[at] for at in sorted(shown, key=before.ranking.index)]

    @cached_property
    def why_not(self) -> tuple[str, list[str] | None]:
        """An absent class, and what to switch off for it. The class is empty if all are given."""
        explanation = self.explanation
        if self.rival and self.classified.class_index(self.rival) not in explanation.given:
            return self.rival, explanation.why_not(self.rival)
        if not (rival := explanation.runner_up):
            return "", None
        return rival, explanation.why_not(rival) if self.several else explanation.flip

    @cached_property
    def _cited(self) -> set[str]:
        both = self.measured, self.explanation
        if not self.several:
            return {name for each in both for name in each.reasons}
        said = (each.why(self.classified.classes[self.looked_at]) for each in both)
        return {reason.concept for each in said for reason in each.reasons + each.against}

    @cached_property
    def groups(self) -> ConceptGroups:
        now, classified, winner = self.explanation, self.classified, self.looked_at
        held = {classified.concept_index(name) for name, _ in now.scenario.activations}
        touched = held | now.switched_off | {self.selected}
        pushes, pushes_now = (e.class_contributions for e in (self.measured, now))
        measured, activations = self.measured.measured.tolist(), now.activations.tolist()
        gates = classified.gates.tolist()
        rows, absent = [], []
        for at, name in enumerate(classified.concepts):
            if not measured[at] and at not in touched:
                absent.append(name)
                continue
            favoured = winner if self.several else self.measured.speaks_for[at]
            push, push_now = float(pushes[at, favoured]), float(pushes_now[at, favoured])
            opposes = favoured != winner and pushes[at, winner] < -_CLEARLY * abs(push)
            state = activations[at], gates[at], at in now.switched_off, at in held, bool(opposes)
            rows.append(ConceptRow(name, favoured, push_now, push, *state))
        rows.sort(key=lambda row: -abs(row.measured))

        def is_own(row: ConceptRow) -> bool:
            if self.several:
                return (row.measured or row.contribution) >= 0
            return row.speaks_for == winner

        own, others = list(filter(is_own, rows)), [row for row in rows if not is_own(row)]
        least = _NEGLIGIBLE * max((abs(row.measured) for row in rows), default=0)
        main = [row for row in own[:_OWN] + others[:_OTHERS] if abs(row.measured) >= least]
        kept = {row.name for row in (rows if self.lists_all else main)}
        kept |= self._cited
        kept |= {classified.concepts[at] for at in touched if at is not None}
        return ConceptGroups(
            [row for row in own if row.name in kept],
            [row for row in others if row.name in kept],
            [row for row in rows if row.name not in kept],
            sorted(absent, key=str.casefold),
        )

    def effects(self, concept: str) -> list[tuple[int, float]]:
        """(class, what the concept adds to its logit) for the classes that it moves most."""
        pushes = self.explanation.class_contributions[self.classified.concept_index(concept)]
        weights = weights_per_class(self.classified, concept)
        classes = dict.fromkeys(label for _, label in weights[:2] + weights[-2:])
        return [(label, float(pushes[label])) for label in classes if abs(pushes[label]) >= 0.05]

    def is_open(self, concept: str) -> bool:
        """A report has nothing to click, so it opens the deciding concepts."""
        if self.several and not self.live:  # once for each class, so only where it matters
            is_uncited = concept == self.concept and concept not in self.explanation.reasons
            return is_uncited or concept in self._cited
        return concept == self.concept or (
            not self.live and concept in self.explanation.verdict.deciding
        )

    def sources(self, concept: str) -> list[SourceRow]:
        return sources_of(self.measured, concept)

    def has_one_phrase(self, concept: str) -> bool:
        """Then its quote cannot be struck out without removing it."""
        concepts = self.classified.bottleneck.concepts
        return len(concepts[self.classified.concept_index(concept)].phrases) == 1

    def profile(self, concept: str) -> Profile:
        return concept_profiles(self.classified)[self.classified.concept_index(concept)]

    def on_deciding_concept(self) -> "ExplanationView":
        deciding = self.explanation.verdict.deciding
        return self if self.concept or not deciding else replace(self, concept=deciding[0])
