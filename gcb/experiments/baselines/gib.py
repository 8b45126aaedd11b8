"""GIB (Yu et al., 2021): a subgraph that tells most about the label and least about the graph."""

import math

import torch
from torch import Tensor, nn

from gcb.experiments.baselines.egonets import Convolutions, EgoNets, SubgraphSelector, scorer
from gcb.experiments.baselines.network import HIDDEN, Targets

_INNER_STEPS = 5


def connectivity_loss(nets: EgoNets, inside: Tensor) -> Tensor:
    """‖Norm(SᵀAS) − I‖_F, with rows normalised, averaged over the ego-nets that have links.

    inside: (members, 1), the first column of the assignment S.
    """
    one, other = (inside.index_select(0, ends) for ends in nets.links)
    parts = [2 * one * other, one + other - 2 * one * other, 2 * (1 - one) * (1 - other)]
    within, across, without = nets.total(torch.cat(parts, dim=1), nets.link_owners).T
    linked: Tensor = within + across + without > 0
    leaks = across / (torch.stack([within, without]) + across + 1e-6)
    norms: Tensor = (2 * leaks.square().sum(dim=0) + 1e-12).sqrt()
    mean: Tensor = (norms * linked).sum() / linked.sum().clamp(min=1)
    return mean


def donsker_varadhan(joint: Tensor, shuffled: Tensor) -> Tensor:
    """A lower bound on mutual information, from a critic's scores of true and shuffled pairs."""
    return joint.mean() - shuffled.flatten().logsumexp(dim=0) + math.log(shuffled.numel())


class GIB(SubgraphSelector):
    """loss = cross-entropy + α · connectivity + β · I(graph, subgraph).

    The optimisation has two levels: before each step a critic tightens its estimate of I.
    """

    connectivity_weight = 0.1
    information_weight = 0.01

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.encoder, self.assigner = Convolutions(), scorer(HIDDEN)
        self.classifier = nn.Linear(HIDDEN, classes)
        self.critic = scorer(2 * HIDDEN).requires_grad_(False)  # only the inner level trains it
        self._critic_optimiser = torch.optim.Adam(self.critic.parameters(), self.learning_rate)

    def forward(self, batch: EgoNets) -> Tensor:
        logits: Tensor = self.classifier(batch.mean(*self._assign(batch)))
        return logits

    def loss(self, batch: EgoNets, targets: Targets) -> Tensor:
        members, inside = self._assign(batch)
        whole, part = batch.mean(members), batch.mean(members, inside)
        self._train_critic(whole.detach(), part.detach())
        return (
            targets.cross_entropy(self.classifier(self.drop(part)))
            + self.connectivity_weight * connectivity_loss(batch, inside)
            + self.information_weight * self.information(whole, part)
        )

    def selection(self, nets: EgoNets) -> Tensor:
        return self._assign(nets)[1][:, 0]

    def information(self, whole: Tensor, part: Tensor) -> Tensor:
        """A lower bound, in nats, on what (ego-nets, width) parts tell about their wholes."""
        pairs = (
            torch.cat([graphs, part], 1) for graphs in (whole, whole[torch.randperm(len(part))])
        )
        return donsker_varadhan(*map(self.critic, pairs))

    def _assign(self, nets: EgoNets) -> tuple[Tensor, Tensor]:
        members = self.encoder(self.members(nets), nets.links)
        return members, self.assigner(members).sigmoid()

    def _train_critic(self, whole: Tensor, part: Tensor) -> None:
        self.critic.requires_grad_(True)
        for _ in range(_INNER_STEPS):
            (-self.information(whole, part)).backward()
            self._critic_optimiser.step()
            self._critic_optimiser.zero_grad()
        self.critic.requires_grad_(False)
