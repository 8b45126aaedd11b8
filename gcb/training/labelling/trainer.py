"""The default recipe for a graph whose classes have meanings, and few labels or none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcb.arrays import Floats, Mask, softmax
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.link_weights import LinkWeights
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.quoted import QuotedBottleneck
from gcb.concepts.concept import Concept
from gcb.training.fitting import fit_uncalibrated
from gcb.training.labelling.positions import Positions
from gcb.training.labelling.set_teacher import guessed_chances, shifts_for
from gcb.training.labelling.teacher import Names, guessed_own_weight, guessed_targets
from gcb.training.link_weights import even_weights
from gcb.training.quoted import QuotedTrainer
from gcb.training.targets import Targets
from gcb.training.teacher import independent_targets
from gcb.training.thresholds import with_thresholds
from gcb.training.trainer import Choice

_PRIOR_NODES = 10
_MODESTY = 0.35  # by which logits shrink while they rest on the classes' names alone
_MOST_AVERAGED, _HALVINGS, _WIDEST_SCALE = 2000, 12, 5


@dataclass(eq=False, kw_only=True)
class GuidedTrainer(QuotedTrainer):
    """Its teacher starts from `Graph.class_meanings`, and nothing in it needs validation nodes."""

    @cached_property
    def names(self) -> Names:
        """The classes' names and descriptions, embedded."""
        return Names.of(self.view.class_meanings, self.embedded.text_encoder)

    @cached_property
    def positions(self) -> Positions:
        """Of the examples."""
        return Positions.of(self.features, self.links, self.examples.rows)

    @cached_property
    def own_weight(self) -> float:
        if self.model:
            return self.model.alpha
        links = self.links.among(self.examples.rows)
        return guessed_own_weight(self.positions, links, self.names, self.examples)

    @cached_property
    def link_weights(self) -> LinkWeights:
        return self.model.link_weights if self.model else even_weights(self.view)

    @cached_property
    def targets(self) -> Targets:
        points = self.positions.mixed(self.own_weight)
        return Targets(guessed_targets(points, self.names, self.examples))

    def choose(self, proposed: Sequence[str] | None, count: int | None) -> Choice:
        """As many concepts as the recipe allows: later labels may need those that seem spare."""
        return super().choose(proposed, count or self.recipe.most_concepts(self.examples.classes))

    def predictor_for(self, activations: Floats) -> Predictor:
        """As confident on average as it is right on validation nodes, and modest without any."""
        predictor, labels = fit_uncalibrated(activations, self.targets), self.examples
        guesses = predictor.logits(activations[labels.validation]).argmax(axis=1)
        hits = np.count_nonzero(guesses == labels.validation_labels)
        halfway = (1 + 1 / labels.classes) / 2  # between chance and certainty
        right = (hits + _PRIOR_NODES * halfway) / (len(guesses) + _PRIOR_NODES)
        logits = predictor.logits(activations[:: -(-len(activations) // _MOST_AVERAGED)])
        return predictor.scaled(_scale_for(logits, right))

    def unfitted(
        self, concepts: Sequence[Concept], earlier: ClassifiedGraph | None
    ) -> QuotedBottleneck:
        """With the earlier weights: without labels, predictions say which class a concept suits."""
        unfitted = super().unfitted(concepts, earlier)
        if earlier is None:
            return unfitted
        ((weights, bias),) = earlier.predictor.layers
        known = dict(zip(earlier.concepts, weights, strict=True))
        kept = np.array([known.get(name, 0 * bias) for name in unfitted.names])
        return replace(unfitted, predictor=Predictor(((kept, bias),)))


@dataclass(eq=False, kw_only=True)
class GuidedSetTrainer(GuidedTrainer):
    """For several labels to a node."""

    @cached_property
    def chances(self) -> Floats:
        """(examples, classes): the teacher's probabilities."""
        points, train = self.positions.mixed(self.own_weight), self.examples.train
        labels = self.examples.train_answers.astype(bool)
        return guessed_chances(points, self.names, labels, self._is_asked(train))

    @cached_property
    def targets(self) -> Targets:
        return independent_targets(self.chances)

    def predictor_for(self, activations: Floats) -> Predictor:
        """Each class as common as the teacher finds it, until validation nodes say otherwise."""
        examples = self.examples
        taught = float(examples.train_answers.sum()) / examples.classes
        fitted = fit_uncalibrated(activations, self.targets).scaled(1 - _MODESTY / (1 + taught / 4))
        ((weights, bias),) = fitted.layers
        shifts = shifts_for(fitted.logits(activations), self.chances.mean(axis=0))
        fitted = Predictor(((weights, bias + shifts),))
        count = len(examples.validation_labels)
        count *= count >= _PRIOR_NODES  # fewer would mislead more than they tell
        rows = slice(examples.train.stop, examples.train.stop + count)
        # A class that came after a node's labels is judged by the teacher's guess.
        given = examples.validation_answers[:count].astype(bool)
        labels = np.where(self._is_asked(rows), given, self.chances[rows] > 0.5)
        return with_thresholds(fitted, activations, rows, labels)

    def _is_asked(self, among: slice) -> Mask:
        rows, unasked = self.examples.rows[among], self.view.unasked
        return (
            np.ones((len(rows), self.examples.classes), bool) if unasked is None else ~unasked[rows]
        )


def _scale_for(logits: Floats, confidence: float) -> float:
    """The factor that gives (nodes, classes) logits this mean confidence, by bisection."""
    low, high = -float(_WIDEST_SCALE), float(_WIDEST_SCALE)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        is_short = softmax(logits * np.float32(2**middle)).max(axis=1).mean() < confidence
        low, high = (middle, high) if is_short else (low, middle)
    return float(2**low)
