"""SEGNN (Dai and Wang, 2021): a vote of the labelled nodes with the most similar ego-nets."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, normalize

from gcb.experiments.baselines.egonets import Convolutions, EgoNets, ego_nets
from gcb.experiments.baselines.inputs import Inputs
from gcb.experiments.baselines.network import HIDDEN, Network, Targets
from gcb.graph.graph import Rows

_PER_CLASS = 5  # appendix C.2
_VOTERS = 10
_LINKS = 8  # matched in each ego-net, nearest the centre first
_CONTRASTED = 256
_LINK_DROPOUT = 0.2


class Summary(NamedTuple):
    """Unit vectors. An ego-net's first link is its centre's self-loop, so that none is empty."""

    centres: Tensor  # (ego-nets, hidden)
    links: Tensor  # (ego-nets, links, hidden)
    present: Tensor  # (ego-nets, links)

    def take(self, chosen: Tensor) -> "Summary":
        """Of the ego-nets at these positions."""
        return Summary(*(part.index_select(0, chosen) for part in self))


def similarity(nodes: Summary, labelled: Summary, node_share: float) -> Tensor:
    """(nodes, labelled): the centres' cosine, mixed with the mean cosine of matched links.

    Each link of a node is matched with the most similar link of the labelled node.
    """
    cosines = torch.einsum("aih,bjh->aibj", nodes.links, labelled.links)
    matched = cosines.masked_fill(~labelled.present, -1).max(dim=3).values
    structure = (matched * nodes.present[..., None]).sum(1) / nodes.present.sum(1, keepdim=True)
    return node_share * nodes.centres @ labelled.centres.T + (1 - node_share) * structure


def _few_per_class(labels: Tensor) -> Tensor:
    order = torch.randperm(len(labels), device=labels.device)
    return torch.cat([order[labels[order] == label][:_PER_CLASS] for label in labels.unique()])


class SEGNN(Network[EgoNets]):
    """loss = classification by similarity + β · contrastive losses on nodes and on links.

    Predictions consult only a buffer of 5 random training nodes per class.
    """

    learns_several = False
    node_share = 0.5
    temperature = 0.3
    contrast_weight = 0.01

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.classes = classes
        self.own = nn.Sequential(nn.Linear(width, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, HIDDEN))
        self.convolution = Convolutions(layers=1)

    def start(self, inputs: Inputs, train: Rows) -> None:
        kept = np.sort(train[_few_per_class(torch.from_numpy(inputs.graph.labels[train])).numpy()])
        self.memory = ego_nets(inputs, kept)
        self.memory_labels = inputs.tensor(inputs.graph.labels[kept])

    def batch(self, inputs: Inputs, rows: Rows) -> EgoNets:
        return ego_nets(inputs, rows)

    def forward(self, batch: EgoNets) -> Tensor:
        scores = self._scores(self._summarise(batch), self._summarise(self.memory))
        best, voters = scores.topk(min(_VOTERS, len(self.memory)), dim=1)
        votes = scores.new_zeros(len(batch), self.classes)
        return (votes.scatter_add(1, self.memory_labels[voters], best.softmax(dim=1)) + 1e-3).log()

    def loss(self, batch: EgoNets, targets: Targets) -> Tensor:
        view, other_view = self._summarise(batch), self._summarise(batch, _LINK_DROPOUT)
        contrast = self._contrast(view.centres, other_view.centres) + self._contrast(
            view.links[view.present], other_view.links[view.present]
        )
        return self._classification(view, targets) + self.contrast_weight * contrast

    def _classification(self, view: Summary, targets: Targets) -> Tensor:
        """Draws each node towards a few others of its class, and away from a few of each other."""
        chosen = _few_per_class(targets.labels)
        itself = torch.arange(len(targets.labels), device=chosen.device)[:, None] == chosen
        alike = targets.labels[:, None] == targets.labels[chosen]
        has_others = (alike & ~itself).any(dim=1, keepdim=True)
        scores = self._scores(view, view.take(chosen)).masked_fill(itself & has_others, -torch.inf)
        losses = scores.logsumexp(dim=1) - scores.masked_fill(~alike, -torch.inf).logsumexp(dim=1)
        return losses @ targets.weights

    def _contrast(self, view: Tensor, other_view: Tensor) -> Tensor:
        chosen = torch.randperm(len(view), device=view.device)[:_CONTRASTED]
        scores = view[chosen] @ other_view[chosen].T / self.temperature
        return cross_entropy(scores, torch.arange(len(chosen), device=view.device))

    def _scores(self, nodes: Summary, labelled: Summary) -> Tensor:
        return similarity(nodes, labelled, self.node_share) / self.temperature

    def _summarise(self, nets: EgoNets, link_dropout: float = 0.0) -> Summary:
        own = self.own(self.drop(nets.vectors)).index_select(0, nets.nodes)
        passed = nets.links
        if link_dropout:
            passed = passed[:, torch.rand(passed.shape[1], device=own.device) >= link_dropout]
        members = self.convolution(own, passed)

        slots = 1 + nets.link_ranks(nets.hops[nets.links].sum(dim=0))
        near = slots < _LINKS
        ends = nets.centres[None, :, None].repeat(2, 1, _LINKS)
        ends[:, nets.link_owners[near], slots[near]] = nets.links[:, near]
        present = ends[0] != ends[1]
        present[:, 0] = True
        one, other = (members.index_select(0, end.flatten()) for end in ends)
        links = normalize(one + other, dim=1).view(len(nets), _LINKS, HIDDEN)
        return Summary(links[:, 0], links, present)
