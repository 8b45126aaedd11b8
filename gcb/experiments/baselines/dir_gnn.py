"""DIR-GNN (Wu et al., 2022): a rationale whose prediction survives any change to the rest."""

import torch
from torch import Tensor, nn

from gcb.experiments.baselines.egonets import Convolutions, EgoNets, SubgraphSelector, scorer
from gcb.experiments.baselines.network import HIDDEN, Targets

_INTERVENTIONS = 16


def interventional_risks(causal: Tensor, spurious: Tensor, targets: Targets) -> Tensor:
    """The risk under do(S = s) for each row s of `spurious`, with logits ŷ_c ⊙ σ(ŷ_s).

    causal: (nodes, classes) logits. spurious: (interventions, classes) logits.
    """
    return torch.stack([targets.cross_entropy(causal * other) for other in spurious.sigmoid()])


class DIRGNN(SubgraphSelector):
    """The best-scored links of an ego-net are its causal part, and the others its spurious part.

    loss = R(causal) + mean_s R(do(S = s)) + λ · var_s R(do(S = s)). The spurious classifier learns
    from its own loss, which reaches no other weight.
    """

    causal_ratio = 0.5
    variance_weight = 10.0

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.generator, self.link_scorer = Convolutions(), scorer(2 * HIDDEN)
        self.encoder = Convolutions()
        self.causal_classifier = nn.Linear(HIDDEN, classes)
        self.spurious_classifier = nn.Linear(HIDDEN, classes)

    def forward(self, batch: EgoNets) -> Tensor:
        members = self.members(batch)
        return self._causal_logits(batch, members, *self._rationale(batch, members))

    def loss(self, batch: EgoNets, targets: Targets) -> Tensor:
        members = self.members(batch)
        scores, kept = self._rationale(batch, members)
        causal = self._causal_logits(batch, members, scores, kept)
        with torch.no_grad():
            rest = self._read(batch, members, 1 - scores, ~kept, centre=False)
        spurious = self.spurious_classifier(rest)
        others = spurious.detach()[torch.randperm(len(batch))[:_INTERVENTIONS]]
        risks = interventional_risks(causal, others, targets)
        invariance = risks.mean() + self.variance_weight * risks.var(correction=0)
        return targets.cross_entropy(causal) + invariance + targets.cross_entropy(spurious)

    def selection(self, nets: EgoNets) -> Tensor:
        scores, kept = self._rationale(nets, self.members(nets))
        return _member_weights(nets, nets.links[:, kept], scores[kept], centre=True)

    def _rationale(self, nets: EgoNets, members: Tensor) -> tuple[Tensor, Tensor]:
        """Each link's score, and whether it is in the causal part."""
        seen = self.generator(members, nets.links)
        one, other = (seen.index_select(0, ends) for ends in nets.links)
        scores = self.link_scorer(torch.cat([one + other, (one - other).abs()], 1))[:, 0].sigmoid()
        sizes = nets.link_owners.bincount(minlength=len(nets))[nets.link_owners]
        return scores, nets.link_ranks(-scores) < self.causal_ratio * sizes

    def _causal_logits(
        self, nets: EgoNets, members: Tensor, scores: Tensor, kept: Tensor
    ) -> Tensor:
        part = self._read(nets, members, scores, kept, centre=True)
        logits: Tensor = self.causal_classifier(self.drop(part))
        return logits

    def _read(
        self, nets: EgoNets, members: Tensor, scores: Tensor, kept: Tensor, *, centre: bool
    ) -> Tensor:
        links, weights = nets.links[:, kept], scores[kept]
        pooling = _member_weights(nets, links, weights, centre=centre)
        return nets.mean(self.encoder(members, links, weights), pooling[:, None])


def _member_weights(nets: EgoNets, links: Tensor, scores: Tensor, *, centre: bool) -> Tensor:
    """The best score among each member's links. The centre of a causal part always counts."""
    weights = (nets.hops == 0).float() * centre
    return weights.scatter_reduce(0, links.flatten(), scores.repeat(2), "amax")
