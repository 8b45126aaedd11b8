"""What the families are chosen and tuned to: soft labels on the examples, and their links."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, diags_array

from gcb.arrays import Floats
from gcb.bottleneck.quoted import Spreading
from gcb.bottleneck.spreading import Links
from gcb.training.fitting import penalty_for
from gcb.training.linear import fit_linear
from gcb.training.selection import rank_greedily
from gcb.training.targets import Targets

_SAME_FAMILY = 0.7  # cosine between two families' phrases, weighted by use
_ROUNDS, _STEP, _PULL_BACK = 20, 0.05, 1e-5
_WEAKEST = 0.05
_SMALLEST_ACTIVATION = 0.03  # the power's slope has no bound at zero


@dataclass(frozen=True, eq=False)
class Lesson:
    """Below, `weights` is u, (examples, phrases), and `strengths` is s, (concepts, phrases)."""

    targets: Targets
    links: Links  # among the examples
    spreading: Spreading

    def activations(self, weights: csr_array, strengths: csr_array) -> Floats:
        """(examples, concepts)."""
        own = csr_array(weights @ strengths.T)
        return self.spreading.at(own, self.links, np.arange(len(self.targets)))

    def ranking(
        self,
        weights: csr_array,
        strengths: csr_array,
        count: int,
        preference: Floats,
        kept: int = 0,
        facts: Floats | None = None,
    ) -> list[int]:
        """See `rank_greedily`. A family much like a chosen one waits until no other is left.

        facts: (examples, concepts), the activations of those that read a column.
        """
        overlaps = (strengths @ diags_array(weights.sum(axis=0)) @ strengths.T).toarray()
        sizes = np.sqrt(overlaps.diagonal()).clip(min=1e-12)
        repeats = overlaps / sizes / sizes[:, None] > _SAME_FAMILY
        activations = self.activations(weights, strengths) + (0 if facts is None else facts)
        return rank_greedily(
            activations, self.targets, count, preference=preference, repeats=repeats, kept=kept
        )

    def tuned(self, weights: csr_array, strengths: csr_array) -> csr_array:
        """The same members, with strengths moved by a few Adam steps to fit the targets."""
        alpha, power = self.spreading.own_weight, self.spreading.power
        tuned = strengths.copy()
        concepts, phrases = strengths.tocoo().coords
        used, phrases = np.unique(phrases, return_inverse=True)
        penalty = penalty_for(self.targets)
        users = csr_array(weights.T)[used]
        mean, square, fitted = 0 * tuned.data, 0 * tuned.data, None
        for done in range(1, _ROUNDS + 1):
            activations = self.activations(weights, tuned)
            if done % 4 == 1:
                steps = 5 if fitted else 30
                fitted = fit_linear(activations, self.targets, penalty, start=fitted, steps=steps)
            assert fitted is not None
            errors = self.targets.errors(fitted.logits(activations))
            slopes = errors @ fitted.layers[0][0].T * power
            slopes *= activations.clip(min=_SMALLEST_ACTIVATION) ** np.float32(1 - 1 / power)
            if alpha < 1:
                slopes = alpha * slopes + (1 - alpha) * self.links.mean_transposed(slopes)
            gradient = (users @ slopes)[phrases, concepts]
            gradient += _PULL_BACK * (tuned.data - strengths.data)
            mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * gradient**2
            size = np.sqrt(square / (1 - 0.95**done)) + _PULL_BACK
            tuned.data = (tuned.data - _STEP * mean / (1 - 0.8**done) / size).clip(_WEAKEST, 1)
        return tuned
