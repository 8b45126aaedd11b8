"""The default selection: add concepts one by one, each for what the others leave unexplained."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from gcb.bottleneck.linear import fit_linear, soft_cross_entropy
from gcb.bottleneck.predictor import Predictor
from gcb.bottleneck.space import BLOCK
from gcb.concepts.scores import soft_class_means

SAME_THING = 0.65  # a candidate closer than this to a chosen concept waits until no other is left
_EARLY, _PREFERENCE = 20, 0.8  # the candidate in place p keeps (20 / (20 + p)) ** 0.8 of its gain
# In mean variances. A ridge keeps a faint phrase from winning by correcting a strong one.
_RIDGE, _EXCHANGE_RIDGE = 3.0, 0.5
_GROWTH = 0.15  # by which the chosen concepts grow between two fits
_FEW = 12  # with more concepts, exchanges gain little, and make seeds disagree
_FAIR_SHARE = 3  # a class is owed a third of an equal share of the concepts
_CHALLENGERS = 4
_PENALTY = 5e-6
_STEPS = 8


def select_greedily(
    activations: Tensor, phrases: Tensor, targets: Tensor, counts: Sequence[int]
) -> Iterator[list[int]]:
    """The columns chosen for each of `counts`, the same whichever other counts are asked for.

    activations: (nodes, candidates). phrases: (candidates, width). targets: (nodes, classes).
    """
    search = _Search(activations, phrases, targets)
    ranking = search.rank(min(max(counts), len(phrases)))
    for count in counts:
        yield search.exchange(ranking[:count]) if 1 < count <= _FEW else ranking[:count]


class _Search:
    """A candidate's gain is the fall in loss that one Newton step on its weights promises.

    That is Σ over classes of max(0, −gradient)² / curvature, where the curvature counts only the
    variance that the chosen concepts do not explain.
    """

    def __init__(self, activations: Tensor, phrases: Tensor, targets: Tensor) -> None:
        self.activations, self.targets = activations, targets
        self.likeness = phrases @ phrases.T
        self.node_weights = targets.sum(dim=1)
        self.means = self.node_weights @ activations
        self.owners = soft_class_means(activations, targets).argmax(dim=0)
        self.covariance = torch.zeros_like(self.likeness)
        blocks = zip(activations.split(BLOCK), self.node_weights.split(BLOCK), strict=True)
        for block, weights in blocks:
            centred = (block - self.means).mul_(weights[:, None].sqrt())
            self.covariance.addmm_(centred.T, centred)

    def rank(self, count: int) -> list[int]:
        """Forward selection. Of two candidates that gain about as much, the earlier wins."""
        covariance = self._ridged(_RIDGE)
        unexplained = covariance.diagonal().clone()
        factor = torch.zeros(count, len(covariance))  # the chosen rows of its Cholesky factor
        preference = (_EARLY / (_EARLY + torch.arange(len(covariance)))) ** _PREFERENCE
        chosen: list[int] = []
        fitted = Predictor(((self.targets[:0], self.targets.sum(dim=0).log()),))
        while len(chosen) < count:
            fitted = self._fit(chosen, fitted)
            pulls = self._pulls(chosen, fitted)
            for _ in range(min(count - len(chosen), max(1, int(_GROWTH * len(chosen))))):
                best = int(self._gains(chosen, pulls, unexplained / preference).argmax())
                done, spread = len(chosen), unexplained[best].sqrt()
                factor[done] = (covariance[best] - factor[:done, best] @ factor[:done]) / spread
                pulls -= torch.outer(factor[done] / spread, pulls[best].relu())
                unexplained -= factor[done].square()
                chosen.append(best)
        return chosen

    def exchange(self, chosen: list[int]) -> list[int]:
        """Each concept in turn defends its place against the candidates that would gain most."""
        covariance = self._ridged(_EXCHANGE_RIDGE)
        for _ in range(len(chosen)):
            holder, *others = chosen
            fitted = self._fit(others, None, steps=2 * _STEPS)
            rows = covariance[others]
            explained = (torch.linalg.solve(rows[:, others], rows) * rows).sum(dim=0)
            pulls = self._pulls(others, fitted)
            gains = self._gains(others, pulls, covariance.diagonal() - explained)
            challengers = gains.argsort(descending=True, stable=True)[:_CHALLENGERS]
            rivals = dict.fromkeys([holder, *challengers[gains[challengers] > 0].tolist()])
            losses = {rival: self._loss([*others, rival], fitted) for rival in rivals}
            chosen = [*others, min(losses, key=losses.__getitem__)]
        return chosen

    def _ridged(self, ridge: float) -> Tensor:
        added = ridge * float(self.covariance.diagonal().mean()) + 1e-9
        return self.covariance + added * torch.eye(len(self.covariance))

    def _fit(self, chosen: list[int], start: Predictor | None, steps: int = _STEPS) -> Predictor:
        """`start` was fitted to the first of `chosen`."""
        if start is not None:
            weights, bias = start.layers[0]
            missing = torch.zeros(len(chosen) - len(weights), len(bias))
            start = Predictor(((torch.cat([weights, missing]), bias),))
        columns = self.activations[:, chosen]
        return fit_linear(
            columns, self.targets, _PENALTY, nonnegative=True, start=start, steps=steps
        )

    def _loss(self, chosen: list[int], start: Predictor) -> float:
        logits = self._fit(chosen, start).logits(self.activations[:, chosen])
        return soft_cross_entropy(logits, self.targets)

    def _pulls(self, chosen: list[int], fitted: Predictor) -> Tensor:
        """(candidates, classes): −gradient, over the root of the class's part of the curvature."""
        guesses = fitted.logits(self.activations[:, chosen]).softmax(dim=1).clamp_(min=1e-9)
        errors = self.targets - guesses * self.node_weights[:, None]
        pulls = self.activations.T @ errors - torch.outer(self.means, errors.sum(dim=0))
        return pulls / (self.node_weights @ (guesses * (1 - guesses))).clamp(min=1e-9).sqrt()

    def _gains(self, chosen: list[int], pulls: Tensor, unexplained: Tensor) -> Tensor:
        """Negative for a repeat of a chosen concept; zero while another class is owed one."""
        gains = pulls.relu().square().sum(dim=1) / unexplained.clamp(min=1e-12)
        if chosen:
            nearest = self.likeness[chosen].amax(dim=0)
            gains = torch.where(nearest > SAME_THING, -nearest, gains)
            gains[chosen] = -torch.inf
        # The bias alone can pick out one class, which would then win with nothing to show for it.
        classes = self.targets.shape[1]
        served = torch.bincount(self.owners[chosen], minlength=classes)
        owed = (served <= len(chosen) // (_FAIR_SHARE * classes))[self.owners] & (gains > 0)
        return torch.where(owed, gains, gains.clamp(max=0)) if owed.any() else gains
