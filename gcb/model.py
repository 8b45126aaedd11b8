"""The public Model: a thin front on the engine."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import torch
from pydantic import JsonValue

from gcb import progress, storage
from gcb.bottleneck.classifier import Classifier
from gcb.bottleneck.metrics import Score
from gcb.bottleneck.space import Positions
from gcb.errors import ModelError
from gcb.experiments.leakage_curves import Leakage
from gcb.explain import edits, overview
from gcb.explain.cases import Case, starting_cases
from gcb.explain.edits import Edit
from gcb.explain.keywords import alignment_with_keywords
from gcb.explain.measures import Measures, measure
from gcb.explain.profiles import Preview, Profile, preview, profiles
from gcb.explain.scenario import Scenario
from gcb.graph.checks import require_graph
from gcb.graph.graph import Graph
from gcb.graph.joining import joined, links_to_stored
from gcb.storage import Provenance
from gcb.text.choice import require_readable
from gcb.views.notebook import Explanation

if TYPE_CHECKING:
    import pandas as pd

    from gcb.experiments.black_boxes import BlackBoxScore

_EDITS = ("set_gate", "add_concept", "remove_concept", "reword_concept", "resize")


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """An immutable value: every edit returns a new Model, which shares the large arrays."""

    classifier: Classifier
    provenance: Provenance
    previous: "Model | None" = None  # before the last edit, unless the model was loaded since
    undone: "tuple[Model, ...]" = ()

    def __repr__(self) -> str:
        counts = f"{len(self.concepts)} concepts, {len(self.classes)} classes"
        return f"<Model of {self.graph.name}: {counts}, {len(self.history)} edits>"

    @property
    def graph(self) -> Graph:
        return self.classifier.graph

    @property
    def classes(self) -> tuple[str, ...]:
        return self.classifier.classes

    @property
    def concepts(self) -> tuple[str, ...]:
        return self.classifier.concepts

    @property
    def gates(self) -> dict[str, float]:
        return dict(zip(self.concepts, self.classifier.bottleneck.gates.tolist(), strict=True))

    @property
    def scores(self) -> dict[str, Score]:
        """Of "validation" and "test", where the graph has such nodes."""
        return {part.name.lower(): score for part, score in self.classifier.scores.items()}

    @property
    def notes(self) -> tuple[str, ...]:
        return self.classifier.bottleneck.notes

    @property
    def history(self) -> tuple[Edit, ...]:
        return self.provenance.history

    @cached_property
    def cases(self) -> list[Case]:
        return starting_cases(self.classifier)

    @cached_property
    def measures(self) -> Measures:
        return measure(self.classifier.bottleneck, self.classifier.placed.open_positions)

    @cached_property
    def keyword_alignment(self) -> tuple[float, float] | None:
        """Mean average precision of activations, and of plain text cosines, for the keywords."""
        return alignment_with_keywords(self.classifier.placed)

    def predict(self, graph: Graph | None = None, *, activations: bool = False) -> "pd.DataFrame":
        """id, prediction and confidence of the stored nodes, or of another graph's.

        That graph's links to ids that only the model has attach it to the stored graph.
        """
        ids = (self.graph if graph is None else graph).ids
        positions = self.classifier.placed.positions if graph is None else self._locate(graph)
        return overview.prediction_frame(self.classifier, ids, positions, activations=activations)

    def explain(
        self,
        node: str | int | None = None,
        *,
        off: Iterable[str] = (),
        activations: Mapping[str, float] | None = None,
        without: Iterable[str] = (),
        text: str | None = None,
        links: Iterable[str] = (),
    ) -> Explanation:
        """Explain a stored node, or a new one with `text` and `links`, under any interventions."""
        name = None if node is None else str(node).strip()
        held = tuple((activations or {}).items())
        scenario = Scenario(name, _names(off), held, _names(without), text, _names(links))
        return Explanation(self.classifier, scenario)

    def search(self, query: str, limit: int = 8) -> list[str]:
        """Ids of the nodes that match by id, title or words of their text."""
        return [self.graph.ids[row] for row in self.classifier.placed.search.find(query, limit)]

    def select(self, selection: overview.Selection) -> "pd.DataFrame":
        rows = overview.select(self.classifier, selection)
        return overview.selection_frame(self.classifier, rows)

    @cached_property
    def profiles(self) -> list[Profile]:
        """Of the concepts, in their order."""
        return profiles(self.classifier, self.classifier.bottleneck.concepts)

    @cached_property
    def rejected(self) -> list[Profile]:
        """The candidates that training did not choose."""
        return profiles(self.classifier, edits.rejected_candidates(self.classifier))

    def preview(self, phrase: str) -> Preview:
        """How any phrase would fire, without adding it."""
        return preview(self.classifier, edits.phrase_of(self.classifier, phrase))

    def set_gate(self, concept: str, gate: float, note: str = "") -> "Model":
        edited = edits.set_gate(self.classifier, concept, gate)
        return self._edited(
            f"Set the gate of “{concept}” to {gate:.0%}", edited, note, "set_gate", concept, gate
        )

    def add_concept(self, phrase: str, note: str = "") -> "Model":
        edited = edits.add_concept(self.classifier, phrase)
        return self._edited(f"Added “{edited.concepts[-1]}”", edited, note, "add_concept", phrase)

    def remove_concept(self, concept: str, note: str = "") -> "Model":
        edited = edits.remove_concept(self.classifier, concept)
        return self._edited(f"Removed “{concept}”", edited, note, "remove_concept", concept)

    def reword_concept(self, concept: str, phrase: str, note: str = "") -> "Model":
        edited = edits.reword_concept(self.classifier, concept, phrase)
        return self._edited(
            f"Reworded “{concept}” as “{phrase.strip()}”",
            edited,
            note,
            "reword_concept",
            concept,
            phrase,
        )

    def resize(self, concepts: int, note: str = "") -> "Model":
        edited = edits.resize(self.classifier, concepts)
        return self._edited(
            f"Went from {len(self.concepts)} to {concepts} concepts",
            edited,
            note,
            "resize",
            concepts,
        )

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
        history = (*self.history[:-1], replace(self.history[-1], note=note))
        return replace(self, provenance=replace(self.provenance, history=history))

    def undo(self) -> "Model":
        if self.previous is None:
            raise ModelError("There is no edit to undo.")
        return replace(self.previous, undone=(self, *self.undone))

    def redo(self) -> "Model":
        if not self.undone:
            raise ModelError("There is no edit to redo.")
        return replace(self.undone[0], previous=replace(self, undone=()), undone=self.undone[1:])

    def fixed_and_broken(self) -> tuple[list[str], list[str]]:
        """Ids of the validation nodes that the last edit made right, and made wrong."""
        before = (self.previous or self).classifier
        fixed, broken = edits.fixed_and_broken(before, self.classifier)
        return [self.graph.ids[row] for row in fixed], [self.graph.ids[row] for row in broken]

    def black_boxes(self) -> "list[BlackBoxScore]":
        from gcb.experiments.black_boxes import black_box_scores

        return black_box_scores(self.classifier.placed)

    def leakage(self, recipe: str | None = None, seeds: int = 3) -> Leakage:
        *_, complete = self.growing_leakage(recipe, seeds)
        return complete

    def growing_leakage(self, recipe: str | None = None, seeds: int = 3) -> Iterator[Leakage]:
        """The leakage curves, point by point. Complete ones are kept, and come back at once."""
        from gcb.experiments.leakage import LeakageCheck, kept_leakage

        recipe = recipe or self.classifier.bottleneck.recipe.name
        kept = kept_leakage(self.classifier.fingerprint, recipe)
        if (curves := kept.read()) is not None and curves.seeds == seeds:
            yield curves
            return
        mined = self.provenance.concept_source == storage.MINED and not self.history
        for curves in LeakageCheck.of(self.classifier, recipe, mined=mined, seeds=seeds).run():
            if curves.complete:
                kept.write(curves)
            yield curves

    def save(self, path: str | Path, *, overwrite: bool = False, results: bool = False) -> None:
        """The file holds the graph's texts. `results` adds cached curves and black-box scores."""
        storage.save(
            self.classifier, self.provenance, Path(path), overwrite=overwrite, results=results
        )

    def _edited(self, action: str, classifier: Classifier, note: str, *call: JsonValue) -> "Model":
        history = (*self.history, edits.record(action, self.classifier, classifier, note, call))
        previous = replace(self, undone=())
        return Model(classifier, replace(self.provenance, history=history), previous)

    def _locate(self, new: Graph) -> Positions:
        require_graph(new)
        stored = self.classifier.placed
        require_readable(stored.text_encoder, new.documents)
        graph, features = new, stored.text_encoder.embed(new.documents)
        links = links_to_stored(new, stored.graph)
        if new.outside_links:
            lost = len(new.outside_links) - len(links)
            progress.note(
                f"Links to the model's own nodes: {len(links):,}; to unknown ids: {lost:,}."
            )
        if links:
            graph = joined(new, stored.graph, links)
            features = torch.cat([features, stored.features])
        return stored.space.locate(features, graph.adjacency, graph.degrees).take(slice(len(new)))


def load(path: str | Path) -> Model:
    return Model(*storage.load(Path(path)))


def _names(names: Iterable[object]) -> tuple[str, ...]:
    """One name may stand for a list of one."""
    return (names,) if isinstance(names, str) else tuple(map(str, names))
