"""How much of a text each of its phrases accounts for."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gcb.arrays import Floats, unit
from gcb.concepts.finding import Uses

_USES_AT_ONCE = 2048


@dataclass(frozen=True)
class Weighing:
    """Non-negative least squares that rebuilds a text's vector from its own phrases' vectors.

    Phrases that overlap share their weight, and one used in passing or in another sense gets none.
    """

    ridge: float = 0.3
    lasso: float = 0.03
    nearest: int = 40  # of a text's phrases; the others get no weight
    sweeps: int = 8

    def __call__(
        self, uses: Uses, texts: NDArray[np.floating], centre: Floats, meanings: Floats
    ) -> Uses:
        """The uses that earn a weight. A text's weights sum to 1 at most.

        texts: (texts, width), from which `centre` is taken. meanings: (phrases, width) unit rows.
        """
        counts, weights = np.diff(uses.first), np.zeros_like(uses.weights)
        order = np.argsort(counts, kind="stable")[np.count_nonzero(counts == 0) :]
        # Padding follows a text's own count, so that no other text changes even its rounding.
        step = np.select([counts[order] <= 8, counts[order] <= 64], [1, 4], 32)
        sizes = -(-counts[order] // step) * step
        cuts = np.flatnonzero(np.diff(sizes + np.cumsum(sizes) // _USES_AT_ONCE, prepend=-1))
        for start, end in pairwise([*cuts.tolist(), len(order)]):
            rows = order[start:end]
            slots = np.arange(sizes[start])
            is_real = slots < counts[rows, None]
            at = np.where(is_real, uses.first[rows, None] + slots, 0)
            vectors = meanings[uses.phrases[at]]
            cosines = (vectors @ unit(texts[rows] - centre)[:, :, None])[:, :, 0]
            cosines[~is_real] = -np.inf
            if len(slots) > self.nearest:
                best = np.sort(np.argsort(-cosines, axis=1, kind="stable")[:, : self.nearest])
                picked = np.arange(len(rows))[:, None], best
                at, is_real = at[picked], is_real[picked]
                vectors, cosines = vectors[picked], cosines[picked]
            weights[at[is_real]] = self._solve(vectors, cosines)[is_real]
        return Uses(uses.first, uses.phrases, uses.spans, weights).keep(weights > 0)

    def _solve(self, vectors: Floats, cosines: Floats) -> Floats:
        """Coordinate descent on (texts, phrases) problems at once."""
        overlaps = np.ascontiguousarray((vectors @ vectors.transpose(0, 2, 1)).transpose(1, 2, 0))
        gaps = np.ascontiguousarray(np.where(cosines > 0, cosines - self.lasso, -np.inf).T)
        weights = np.zeros_like(gaps)
        for _ in range(self.sweeps):
            for slot, overlap in enumerate(overlaps):
                new = np.maximum(gaps[slot] + weights[slot], 0) / (1 + self.ridge)
                gaps -= overlap * (new - weights[slot])
                weights[slot] = new
        scaled: Floats = (weights / np.maximum(weights.cumsum(axis=0)[-1], 1)).T
        return scaled
