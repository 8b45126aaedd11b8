"""Trainers for many trials of one graph, which share the work that reads no label."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.quoted import QuotedPresence
from gcb.bottleneck.recipes import TrainableRecipe
from gcb.graph.graph import Graph
from gcb.graph.splits import visible_rows
from gcb.memo import share_kept
from gcb.trainers import new_trainer
from gcb.training.quoted import QuotedTrainer
from gcb.training.trainer import Trainer
from gcb.training.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class TrialTrainers:
    """A trial's graph has the rows and texts of `embedded`, with other labels and links."""

    embedded: EmbeddedGraph
    recipe: TrainableRecipe

    def embedded_as(self, graph: Graph) -> EmbeddedGraph:
        """A trial's graph with the same vectors."""
        return replace(self.embedded, graph=graph)

    def new(self, graph: Graph, seed: int) -> Trainer:
        """For a graph that is `ready_to_train`. The texts are split into words only once."""
        trainer = new_trainer(self.recipe, self.embedded_as(graph), seed)
        if isinstance(trainer, QuotedTrainer):
            if self._sees_the_same(trainer):
                trainer.rules = self._home.rules
            self.embedded.words(trainer.rules)
            share_kept(self.embedded, trainer.embedded, EmbeddedGraph.words)
        return trainer

    def lend_phrases(self, trainer: Trainer) -> None:
        """Trials that hide the same test nodes would all mine and embed the same phrases."""
        if not isinstance(trainer, QuotedTrainer) or not self._sees_the_same(trainer):
            return
        known: Vocabulary = self._home.vocabulary
        lent = replace(known, sample=trainer.sample, uses=trainer.sample.uses(known.words))
        _ = known.position_of, known.content, known.denies
        share_kept(known, lent, "words", "position_of", "content", "denies")
        if np.array_equal(np.sort(trainer.examples.rows), np.sort(self._home.examples.rows)):
            lent.__dict__["meanings"] = known.meanings
        trainer.vocabulary = lent

    def refitted(self, model: ClassifiedGraph, trainer: Trainer) -> ClassifiedGraph:
        """A model of `embedded`, with its concepts as they are and all else fitted anew."""
        found = model.presence
        if not (isinstance(trainer, QuotedTrainer) and isinstance(found, QuotedPresence)):
            return trainer.fit(trainer.adopt(model.bottleneck, model.bottleneck.concepts))
        # Its phrases are found and weighed already, so this waits for no mining.
        unfitted = replace(
            found.bottleneck,
            classes=trainer.view.classes,
            alpha=trainer.own_weight,
            link_weights=trainer.link_weights,
        )
        found = unfitted.presence(trainer.embedded, found)
        predictor = trainer.predictor_for(trainer.activations(found, unfitted.spreading))
        fitted = replace(unfitted, predictor=predictor)
        return ClassifiedGraph(fitted, replace(found, bottleneck=fitted))

    def _sees_the_same(self, trainer: Trainer) -> bool:
        graph = self.embedded.graph
        return graph.split is not None and np.array_equal(trainer.visible, visible_rows(graph))

    @cached_property
    def _home(self) -> QuotedTrainer:
        """Of the graph's own split, whose phrases' vectors its training left in the cache."""
        trainer = new_trainer(self.recipe, self.embedded, 0)
        assert isinstance(trainer, QuotedTrainer)
        return trainer
