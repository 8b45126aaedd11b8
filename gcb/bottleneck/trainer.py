"""The label-reading stages of the pipeline: shortlist, select, fit."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from gcb.bottleneck.calibration import calibrated
from gcb.bottleneck.examples import Examples
from gcb.bottleneck.linear import fit_linear
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.recipes import Recipe
from gcb.bottleneck.selection import select_greedily
from gcb.bottleneck.teacher import teacher_targets
from gcb.concepts.filters import admissible, distinct, without_class_words
from gcb.concepts.phrases import Phrases
from gcb.concepts.scores import best_first, discriminative_scores, soft_class_means
from gcb.errors import ConceptError

_ROOM, _TAUGHT_ROOM = 2, 5  # the shortlist holds at least this many candidates for each concept
_PHRASE_BLOCK = 128
_PENALTY, _LASSO = 5e-7, 1e-5  # the lasso keeps a concept to a few classes


@dataclass(frozen=True, eq=False)
class Trainer:
    """Training, edits and leakage controls all go through these three methods."""

    examples: Examples
    class_names: Phrases
    recipe: Recipe
    seed: int
    directions: Callable[[Phrases], Tensor]  # `ConceptSpace.directions`

    @cached_property
    def targets(self) -> Tensor:
        return teacher_targets(self.examples)

    @property
    def is_taught(self) -> bool:
        return self.recipe.selection == "greedy"

    def shortlist(self, proposed: Phrases, count: int) -> Phrases:
        """The filtered candidates that enter selection, enough to choose `count` concepts from."""
        allowed = admissible(proposed, self.class_names)
        if self.is_taught:
            allowed = without_class_words(allowed, self.class_names)
        if not len(allowed):
            raise ConceptError(
                "No candidate concept is left: each is over 10 words long or only names a class. "
                "Give short phrases that say what the classes are about."
            )
        positions = self.examples.positions
        if self.is_taught:
            membership, room = self.targets, _TAUGHT_ROOM
        else:
            positions, room = positions.take(self.examples.train), _ROOM
            membership = one_hot(self.examples.train_labels, self.examples.classes).float()
        blocks = self.directions(allowed).split(_PHRASE_BLOCK)
        means = [soft_class_means(positions.activations(block), membership) for block in blocks]
        order = best_first(discriminative_scores(torch.cat(means, dim=1)))
        kept = distinct(allowed, order, max(self.recipe.shortlist, room * count))
        # Greedy selection prefers what was proposed first: among mined phrases, the general ones.
        return allowed.take(sorted(kept) if self.is_taught else kept)

    def select(self, candidates: Phrases, counts: Sequence[int]) -> Iterator[Phrases]:
        """The concepts for each of the descending `counts`; work is shared between them."""
        activations = self.examples.positions.activations(self.directions(candidates))
        if self.is_taught:
            chosen = select_greedily(activations, candidates.vectors, self.targets, counts)
            return map(candidates.take, chosen)
        from gcb.bottleneck.gates import rank_by_gates

        ranking = rank_by_gates(activations, self.examples, self.seed)
        return (candidates.take(ranking[:count]) for count in counts)

    def fit(self, concepts: Phrases) -> Predictor:
        """A calibrated predictor for exactly these concepts, with every gate open."""
        examples = self.examples
        activations = examples.positions.activations(self.directions(concepts))
        if self.recipe.predictor == "mlp":
            from gcb.bottleneck.mlp import fit_mlp

            predictor = fit_mlp(activations, examples, self.seed)
        else:
            penalty = max(_PENALTY, len(activations) ** -2)  # or a small graph is learned by heart
            predictor = fit_linear(
                activations, self.targets, penalty, nonnegative=True, lasso=_LASSO
            )
        rows, labels = examples.validation, examples.validation_labels
        if not len(labels):  # a tiny graph: its few training nodes at least cap the confidence
            rows, labels = examples.train, examples.train_labels
        return calibrated(predictor, activations[rows], labels)
