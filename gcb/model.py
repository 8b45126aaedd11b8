"""The public Model: a bottleneck, its graph and its history."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Self

from gcb.bottleneck import history
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.history import Edit, Provenance
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.link_weights import LinkKind
from gcb.bottleneck.metrics import Score
from gcb.bottleneck.new_nodes import with_new_nodes
from gcb.bottleneck.recipes import successor
from gcb.concepts.concept import position_of, tidy_name
from gcb.editing import CONCEPT_EDITS, Editing, names_of
from gcb.errors import ModelError
from gcb.experiments.known import BlackBoxScore, KnownResults
from gcb.experiments.leakage_curves import SEEDS, Leakage
from gcb.explain import keywords, overview, profiles
from gcb.explain.cases import Case, starting_cases
from gcb.explain.measures import Measures, measure
from gcb.explain.profiles import Preview, Profile
from gcb.explain.scenario import Scenario
from gcb.explanation import Explanation
from gcb.graph.graph import Graph
from gcb.labelling import LABEL_EDITS, Labelling
from gcb.storage import file as storage
from gcb.trainers import fitter_of
from gcb.training import edits

if TYPE_CHECKING:
    import pandas as pd

    from gcb.explain.comparison import Comparison
    from gcb.explain.drift import Drift
    from gcb.training.trainer import Fitter

_EDITS = (*CONCEPT_EDITS, *LABEL_EDITS)


@dataclass(frozen=True, eq=False, repr=False)
class Model(Editing, Labelling):
    """An immutable value: every edit returns a new Model, which shares the large arrays.

    Each edit takes a `note` for the history. One that changes nothing returns the model itself.
    """

    classified: ClassifiedGraph
    provenance: Provenance
    fitter: "Callable[[], Fitter]"  # gives the one that all edits share, made at first use
    results: KnownResults = field(default_factory=KnownResults)
    previous: "Model | None" = None  # before the last edit, unless the model was loaded since
    undone: "tuple[Model, ...]" = ()

    def __repr__(self) -> str:
        counts = f"{len(self.concepts)} concepts, {len(self.classes)} classes"
        return f"<Model of {self.classified.graph_name}: {counts}, {len(self.history)} edits>"

    @property
    def bottleneck(self) -> Bottleneck:
        """The fitted model alone, with no texts and no graph."""
        return self.classified.bottleneck

    @property
    def graph(self) -> Graph:
        """The graph that it was trained on, with its split."""
        return self.classified.graph

    @property
    def has_texts(self) -> bool:
        """False if it was saved without them: it then has no graph, and takes no edits."""
        return self.classified.has_texts

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that it can predict."""
        return self.bottleneck.classes

    @property
    def concepts(self) -> tuple[str, ...]:
        """Their names."""
        return self.bottleneck.names

    @property
    def facts(self) -> tuple[str, ...]:
        """The columns that its concepts read, which new rows must have too."""
        return self.bottleneck.facts

    @property
    def phrases(self) -> dict[str, tuple[str, ...]]:
        """Each concept's phrases, the strongest first."""
        return {concept.name: concept.phrases for concept in self.bottleneck.concepts}

    @property
    def gates(self) -> dict[str, float]:
        """Each concept's multiplier, from 0 to 1."""
        return {concept.name: concept.gate for concept in self.bottleneck.concepts}

    @property
    def link_weights(self) -> dict[LinkKind, float]:
        """How much each (type, direction) of link counts, from 0 to 1. Empty for plain links."""
        return self.bottleneck.weights_of_links

    @property
    def thresholds(self) -> dict[str, float] | None:
        """With several labels, the probability above which each class is given; else None."""
        if (cuts := self.bottleneck.predictor.thresholds) is None:
            return None
        return dict(zip(self.classes, cuts.probabilities.tolist(), strict=True))

    @property
    def scores(self) -> dict[str, Score]:
        """Of "validation" and "test", in percent, where the graph has such nodes."""
        return {part.name.lower(): score for part, score in self.classified.scores.items()}

    @property
    def notes(self) -> tuple[str, ...]:
        """What any report of its results must say."""
        return self.bottleneck.notes

    @property
    def history(self) -> tuple[Edit, ...]:
        """The edits since training, the oldest first."""
        return self.provenance.history

    @cached_property
    def cases(self) -> list[Case]:
        """Up to three instructive nodes."""
        return starting_cases(self.classified)

    @cached_property
    def measures(self) -> Measures:
        """How faithful, short and distinct its explanations are."""
        return measure(self.classified)

    @cached_property
    def keyword_alignment(self) -> tuple[float, float] | None:
        """Mean average precision, from 0 to 1, with which the graph's keywords find their nodes:
        typed as concepts, and by plain text cosine."""
        names = keywords.common_keywords(self.classified)
        if not names or not self.bottleneck.text_encoder.is_here:
            return None
        typed = self.fitter().unfitted(self.fitter().concepts_named(names), self.classified)
        return keywords.alignment_with_keywords(self.classified.with_bottleneck(typed))

    def predict(
        self, graph: Graph | None = None, *, activations: bool = False, reasons: bool = False
    ) -> "pd.DataFrame":
        """id, prediction and confidence of the stored nodes, or of another graph's.

        That graph's links to ids that only the model has attach it to the stored graph.
        `reasons` adds runner_up, reason, and unfamiliar: from 2 on, unlike the known nodes.
        """
        from gcb.explain.bulk import prediction_frame

        classified = self.classified if graph is None else with_new_nodes(self.classified, graph)
        return prediction_frame(classified, activations=activations, reasons=reasons)

    def drift(self, graph: Graph) -> "Drift":
        """New nodes held against the model's own: scores, what moved, and what needs no review."""
        from gcb.explain.drift import Drift

        return Drift(with_new_nodes(self.classified, graph))

    def compare(self, other: "Model", graph: Graph | None = None) -> "Comparison":
        """What changes from this model to `other`, on that one's nodes or on `graph`."""
        from gcb.explain.comparison import Comparison

        return Comparison(self.classified, other.classified, graph)

    def explain(
        self,
        node: str | int | None = None,
        *,
        off: Iterable[str] = (),
        activations: Mapping[str, float] | None = None,
        without: Iterable[str] = (),
        text: str | None = None,
        links: Iterable[str] = (),
        graph: Graph | None = None,
    ) -> Explanation:
        """Explain a stored node, one of `graph`, or a new one with `text` and `links`."""
        name = None if node is None else str(node).strip()
        held = tuple((activations or {}).items())
        scenario = Scenario(name, names_of(off), held, names_of(without), text, names_of(links))
        return Explanation(scenario.setting(self.classified, graph), scenario)

    def search(self, query: str, limit: int = 8) -> list[str]:
        """Ids of the nodes that match by id, title or words of their text."""
        return [self.graph.ids[row] for row in self.classified.embedded.search.find(query, limit)]

    def select(self, selection: overview.Selection) -> "pd.DataFrame":
        """A row for each node that passes, the most confident first."""
        return overview.selection_frame(
            self.classified, overview.select(self.classified, selection)
        )

    @property
    def profiles(self) -> list[Profile]:
        """Of the concepts, in their order."""
        return profiles.concept_profiles(self.classified)

    @cached_property
    def rejected(self) -> list[Profile]:
        """Of the candidates that training did not choose."""
        return profiles.candidate_profiles(self.classified)

    def preview(self, phrase: str) -> Preview:
        """Where a concept is present and through which phrases; for a new one, would be."""
        at = position_of(tidy_name(phrase), self.concepts)
        if at is not None:
            return profiles.preview(self.classified, at)
        return profiles.preview(self._editor.trying(phrase), len(self.concepts))

    def suggest_phrases(self, concept: str) -> list[str]:
        """Phrases of the texts that may belong to a concept, for a person to judge."""
        return self.fitter().suggestions(self._editor.concept_named(concept))

    def replay(self, edit: Edit) -> "Model":
        """Make an edit from another model's `history` on this one."""
        if not edit.call or edit.call[0] not in _EDITS:
            raise ModelError(f"This edit cannot be made again: {edit.action}.")
        method, *arguments = edit.call
        edited: Model = getattr(self, str(method))(*arguments, note=edit.note)
        return edited

    def with_note(self, note: str) -> Self:
        """The same model, with a note on its last edit."""
        if not self.history:
            raise ModelError("There is no edit to put a note on.")
        edited = (*self.history[:-1], replace(self.history[-1], note=note))
        return replace(self, provenance=replace(self.provenance, history=edited))

    def undo(self) -> "Model":
        """The model before the last edit. It reaches back to when the model was opened."""
        if self.previous is None:
            raise ModelError("There is no edit to undo.")
        return replace(self.previous, undone=(self, *self.undone))

    def redo(self) -> "Model":
        """The model before the last `undo`."""
        if not self.undone:
            raise ModelError("There is no edit to redo.")
        return replace(self.undone[0], previous=replace(self, undone=()), undone=self.undone[1:])

    def fixed_and_broken(self) -> tuple[list[str], list[str]]:
        """Ids of the validation nodes that the last edit made right, and made wrong."""
        fixed, broken = history.fixed_and_broken(
            (self.previous or self).classified, self.classified
        )
        return [self.graph.ids[row] for row in fixed], [self.graph.ids[row] for row in broken]

    def black_boxes(self) -> list[BlackBoxScore]:
        """What a class-balanced GCN and MLP score on the same split and text vectors."""
        from gcb.experiments.black_boxes import black_box_scores

        cached = self.results.black_boxes(self.classified)
        if (scores := cached.read()) is None:
            cached.write(scores := black_box_scores(self.classified.embedded))
        return scores

    def leakage(self, recipe: str | None = None, seeds: int = SEEDS) -> Leakage:
        """Macro-F1 against K, for real concepts and for controls."""
        *_, complete = self.growing_leakage(recipe, seeds)
        return complete

    def growing_leakage(self, recipe: str | None = None, seeds: int = SEEDS) -> Iterator[Leakage]:
        """The leakage curves, point by point. Complete ones are kept, and come back at once."""
        from gcb.experiments.leakage import LeakageCheck

        recipe = recipe or successor(self.bottleneck.recipe).name
        cached = self.results.leakage(self.classified.fingerprint, recipe)
        if (curves := cached.read()) is not None and curves.seeds == seeds:
            yield curves
            return
        mined = self.provenance == Provenance()
        for curves in LeakageCheck.of(self.classified, recipe, mined=mined, seeds=seeds).run():
            if curves.complete:
                cached.write(curves)
            yield curves

    def without_texts(self) -> "Model":
        """With no graph or history, and refitted without the phrases that under 5 texts use."""
        from gcb.explain.textless import without_texts

        bare = without_texts(self.classified, lambda *each: self.fitter().fit(*each))
        return _opened(storage.Saved(bare, Provenance(), {}))

    def save(
        self,
        path: str | Path,
        *,
        overwrite: bool = False,
        results: bool = False,
        texts: bool = True,
    ) -> None:
        """`results` adds known curves and black-box scores. For `texts`, see `without_texts`."""
        storage.save(self._saved(results, texts), Path(path), overwrite=overwrite)

    def write(self, file: IO[bytes], *, results: bool = False, texts: bool = True) -> None:
        """As `save`, to an open file."""
        storage.write(self._saved(results, texts), file)

    def _saved(self, results: bool, texts: bool) -> storage.Saved:
        model = self if texts else self.without_texts()
        known = model.results.to_save(model.classified) if results and model.has_texts else {}
        return storage.Saved(model.classified, model.provenance, known)

    def _edited(self, action: str, edited: ClassifiedGraph, note: str, *call: Any) -> Self:
        if call[0] not in LABEL_EDITS and edits.is_same(self.classified, edited):
            return self
        record = history.record(action, self.classified, edited, note, call)
        provenance = replace(self.provenance, history=(*self.history, record))
        previous = replace(self, undone=())
        model = replace(
            self, classified=edited, provenance=provenance, previous=previous, undone=()
        )
        has_same_links = edited.bottleneck.link_weights == self.bottleneck.link_weights
        return (
            model
            if edited.graph is self.graph and has_same_links
            else replace(model, fitter=_fitter(edited))
        )


def load(path: str | Path) -> Model:
    """Open a model file of any format so far."""
    return _opened(storage.load(Path(path)))


def _opened(saved: storage.Saved) -> Model:
    classified = saved.classified
    results = KnownResults.of(classified, saved.results)
    return Model(classified, saved.provenance, _fitter(classified), results)


def _fitter(classified: ClassifiedGraph) -> "Callable[[], Fitter]":
    return cache(lambda: fitter_of(classified.bottleneck, classified.embedded))
