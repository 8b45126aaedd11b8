"""The label-reading stages of the pipeline: shortlist, select, fit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from torch import Tensor

from gcb.bottleneck.calibration import calibrated
from gcb.bottleneck.examples import Examples
from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.pruning import PENALTY, prune
from gcb.bottleneck.recipes import Recipe
from gcb.bottleneck.teacher import teacher_targets
from gcb.concepts.filters import admissible, distinct
from gcb.concepts.phrases import Phrases
from gcb.concepts.scores import best_first, class_means, discriminative_scores
from gcb.errors import ConceptError


@dataclass(frozen=True, eq=False)
class Trainer:
    """Training, edits and leakage controls all go through these three methods."""

    examples: Examples
    class_names: Phrases
    recipe: Recipe
    seed: int

    @cached_property
    def targets(self) -> Tensor:
        return teacher_targets(self.examples)

    def shortlist(self, proposed: Phrases, count: int) -> Phrases:
        """The filtered candidates that enter selection, enough to choose `count` concepts from."""
        allowed = admissible(proposed, self.class_names)
        if not len(allowed):
            raise ConceptError(
                "No candidate concept is left: each is over 10 words long or only names a class. "
                "Give short phrases that say what the classes are about."
            )
        examples = self.examples
        activations = examples.positions.take(examples.train).activations(allowed.vectors)
        means = class_means(activations, examples.train_labels, examples.classes)
        order = best_first(discriminative_scores(means))
        return distinct(allowed, order, max(self.recipe.shortlist, 2 * count))

    def select(self, candidates: Phrases, counts: Sequence[int]) -> Iterator[Phrases]:
        """The concepts for each of the descending `counts`; work is shared between them."""
        activations = self.examples.positions.activations(candidates.vectors)
        if self.recipe.selection == "gates":
            from gcb.bottleneck.gates import rank_by_gates

            ranking = rank_by_gates(activations, self.examples, self.seed)
            return (candidates.take(ranking[:count]) for count in counts)
        return map(candidates.take, prune(activations, self.targets, counts))

    def fit(self, concepts: Phrases) -> Predictor:
        """A calibrated predictor for exactly these concepts, with every gate open."""
        examples = self.examples
        activations = examples.positions.activations(concepts.vectors)
        if self.recipe.predictor == "mlp":
            from gcb.bottleneck.mlp import fit_mlp

            predictor = fit_mlp(activations, examples, self.seed)
        else:
            predictor = fit_linear(activations, self.targets, PENALTY, nonnegative=True)
        return calibrated(predictor, activations[examples.validation], examples.validation_labels)
