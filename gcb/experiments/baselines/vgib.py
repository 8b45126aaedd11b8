"""VGIB (Yu et al., 2022): noise replaces the nodes that the label does not need."""

import torch
from torch import Tensor, nn

from gcb.experiments.baselines.egonets import Convolutions, EgoNets, SubgraphSelector, scorer
from gcb.experiments.baselines.network import HIDDEN, Targets


def information_bound(nets: EgoNets, members: Tensor, kept: Tensor) -> Tensor:
    """The mean of −½ log A + A / 2m + B² / 2m, with A = Σ(1 − λ)² and B = Σλh over m members.

    members: (members, hidden) standardised vectors h. kept: (members, 1), λ.
    """
    sizes = nets.total(torch.ones_like(kept))
    noise, signal = nets.total((1 - kept).square()) + 1e-6, nets.total(kept * members)
    return ((noise + signal.square()) / (2 * sizes) - noise.log() / 2).mean()


class VGIB(SubgraphSelector):
    """z = λh + (1 − λ)ε, with λ a relaxed Bernoulli draw and ε noise with the moments of h.

    loss = cross-entropy + β · `information_bound`. Prediction puts the means in place of the draws.
    """

    information_weight = 0.1
    weight_decay = 5e-3
    dropout = 0.75

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.encoder, self.keeper = Convolutions(), scorer(HIDDEN)
        # The moments are the batch's: an ego-net's own are undefined for one node, and its own
        # mean would carry the label past the noise.
        self.standardise = nn.BatchNorm1d(HIDDEN, affine=False, momentum=0.5)
        self.classifier = nn.Linear(HIDDEN, classes)

    def forward(self, batch: EgoNets) -> Tensor:
        members, odds = self._encode(batch)
        logits: Tensor = self.classifier(batch.mean(odds.sigmoid() * members))
        return logits

    def loss(self, batch: EgoNets, targets: Targets) -> Tensor:
        members, odds = self._encode(batch)
        kept = (odds + torch.rand_like(odds).logit(1e-6)).sigmoid()
        noisy = kept * members + (1 - kept) * torch.randn_like(members)
        risk = targets.cross_entropy(self.classifier(self.drop(batch.mean(noisy))))
        return risk + self.information_weight * information_bound(batch, members, kept)

    def selection(self, nets: EgoNets) -> Tensor:
        return self._encode(nets)[1][:, 0].sigmoid()

    def _encode(self, nets: EgoNets) -> tuple[Tensor, Tensor]:
        members = self.standardise(self.encoder(self.members(nets), nets.links))
        return members, self.keeper(members)
