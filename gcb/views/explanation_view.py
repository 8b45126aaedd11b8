"""An explanation, arranged for the templates that the app, reports and notebooks share."""

from dataclasses import dataclass, replace
from functools import cached_property

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.explain.explanation import Explanation
from gcb.explain.neighbourhood import Neighbourhood, neighbourhood
from gcb.explain.profiles import Profile, concept_profiles
from gcb.explain.scenario import Scenario
from gcb.explain.sentences import Sentence
from gcb.graph.egonet import NEW_NODE
from gcb.graph.graph import Part
from gcb.memo import kept_on_first_argument
from gcb.views.clouds import Word, cloud_pair
from gcb.views.ego_figure import Figure, ego_figure, predicted_classes
from gcb.views.templates import heading

_CLASSES_SHOWN = 4
_SOURCES_SHOWN = 4
_PART_WORDS = {
    Part.TRAIN: "seen in training",
    Part.VALIDATION: "held out (validation)",
    Part.TEST: "held out (test)",
    Part.UNUSED: "",
}


@dataclass(frozen=True)
class ConceptRow:
    name: str
    speaks_for: int
    contribution: float  # to that class, now
    measured: float  # and without the interventions on concepts
    activation: float
    gate: float
    off: bool
    held: bool


@dataclass(frozen=True)
class SourceRow:
    node: str
    title: str
    share: float
    is_self: bool
    quote: str  # its best sentence; empty when the match is weak
    title_matches: bool


@kept_on_first_argument
def _measured(classified: ClassifiedGraph, scenario: Scenario) -> Explanation:
    return Explanation(classified, scenario)


@kept_on_first_argument
def _neighbourhood(measured: Explanation, concept: str | None) -> Neighbourhood:
    return neighbourhood(measured, concept)


@kept_on_first_argument
def _sources(measured: Explanation, concept: str) -> list[SourceRow]:
    graph, rows = measured.classified.graph, []
    for node, share in measured.sources(concept, _SOURCES_SHOWN):
        is_self = node == measured.node
        title, *sentences = _sentences(measured, concept, node)
        best = max((s for s in sentences if s.highlighted), key=lambda s: s.match, default=None)
        name = "This node's own text" if is_self else heading(graph, graph.row(node), 80)
        quote = best.text if best else title.text if is_self and title.highlighted else ""
        rows.append(SourceRow(node, name, share, is_self, quote, title.highlighted and not is_self))
    return rows


def _sentences(explanation: Explanation, concept: str | None, node: str) -> list[Sentence]:
    # Browsing never downloads: without the encoder, nothing is highlighted.
    if concept is not None and explanation.classified.bottleneck.text_encoder.is_here:
        return explanation.sentences(concept, node)
    row = (
        explanation.focus.row
        if node == explanation.node
        else explanation.classified.graph.row(node)
    )
    title, text = explanation.focus.title_and_text(row)
    return [Sentence(title), Sentence("" if text == title else text)]


@dataclass(frozen=True, eq=False)
class ExplanationView:
    explanation: Explanation
    concept: str | None = None  # the selected one
    rival: str | None = None  # the class of "why not?"
    live: bool = False  # whether its controls reach a server

    @property
    def classified(self) -> ClassifiedGraph:
        return self.explanation.classified

    @cached_property
    def measured(self) -> Explanation:
        """Before switches and sliders. It orders the list, so rows stay put under the pointer."""
        return _measured(self.classified, self.explanation.scenario.as_measured())

    @property
    def role(self) -> str:
        row, split = self.explanation.focus.row, self.classified.graph.split
        return "" if row == NEW_NODE or split is None else _PART_WORDS[Part(split[row])]

    @property
    def sentences(self) -> list[Sentence]:
        return _sentences(self.measured, self.concept, self.measured.node)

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
    def neighbour_classes(self) -> list[int]:
        return predicted_classes(self.explanation, self.neighbourhood)

    @property
    def clouds(self) -> tuple[list[Word], list[Word]]:
        own = self.measured.trace.text_only
        return cloud_pair(self.classified.concepts, self.measured.measured.tolist(), own.tolist())

    @property
    def classes_shown(self) -> list[str]:
        """The likeliest classes, in their order before the interventions."""
        now, before = self.explanation, self.explanation.before or self.explanation
        shown = list(dict.fromkeys([*now.ranking[:2], *before.ranking]))[:_CLASSES_SHOWN]
        return [self.classified.classes[at] for at in sorted(shown, key=before.ranking.index)]

    @cached_property
    def why_not(self) -> tuple[str, list[str] | None]:
        explanation = self.explanation
        rival = self.rival if self.rival and self.rival != explanation.prediction else None
        return (
            (rival, explanation.why_not(rival))
            if rival
            else (explanation.runner_up, explanation.flip)
        )

    @cached_property
    def groups(self) -> tuple[list[ConceptRow], list[ConceptRow], list[str]]:
        """Concepts for the class first predicted, those for other classes, and inactive names."""
        now, classified, winner = self.explanation, self.classified, self.measured.ranking[0]
        held = {classified.concept_index(name) for name, _ in now.scenario.activations}
        pushes, pushes_now = (e.class_contributions.tolist() for e in (self.measured, now))
        measured, activations = self.measured.measured.tolist(), now.activations.tolist()
        gates = classified.gates.tolist()
        rows, inactive = [], []
        for at, name in enumerate(classified.concepts):
            touched = at in held or at in now.switched_off or name == self.concept
            if not measured[at] and not touched:
                inactive.append(name)
                continue
            push, favoured = pushes[at], self.measured.speaks_for[at]
            state = (activations[at], gates[at], at in now.switched_off, at in held)
            rows.append(
                ConceptRow(name, favoured, pushes_now[at][favoured], push[favoured], *state)
            )
        rows.sort(key=lambda row: -row.measured)
        others = [row for row in rows if row.speaks_for != winner]
        return (
            [row for row in rows if row.speaks_for == winner],
            others,
            sorted(inactive, key=str.casefold),
        )

    @cached_property
    def longest_bar(self) -> float:
        rows = self.groups[0] + self.groups[1]
        return max([1e-9, *(max(row.contribution, row.measured) for row in rows)])

    def is_open(self, concept: str) -> bool:
        """A report has nothing to click, so it opens the deciding concepts."""
        return concept == self.concept or (
            not self.live and concept in self.explanation.verdict.deciding
        )

    def sources(self, concept: str) -> list[SourceRow]:
        return _sources(self.measured, concept)

    def profile(self, concept: str) -> Profile:
        return concept_profiles(self.classified)[self.classified.concept_index(concept)]

    def on_deciding_concept(self) -> "ExplanationView":
        deciding = self.explanation.verdict.deciding
        return self if self.concept or not deciding else replace(self, concept=deciding[0])
