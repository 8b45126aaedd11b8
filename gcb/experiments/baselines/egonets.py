"""Ego-nets as a batch of small graphs, for the methods that were published to classify graphs."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.nn import GCNConv

from gcb.experiments.baselines.inputs import Inputs
from gcb.experiments.baselines.network import HIDDEN, Network
from gcb.graph.graph import Rows, undirected

_FIRST_HOP, _SECOND_HOP = 20, 5  # neighbours read of the centre, and of each of those


@dataclass(frozen=True, eq=False)
class EgoNets:
    """A *member* is a node in one ego-net. Members and links are in the order of their owners."""

    vectors: Tensor  # (distinct nodes, width)
    nodes: Tensor  # (members,) position in `vectors`
    rows: Rows  # (members,) in the graph
    owners: Tensor  # (members,) which ego-net
    hops: Tensor  # (members,) distance from the centre
    centres: Tensor  # (ego-nets,) members
    links: Tensor  # (2, links) members; each link once

    def __len__(self) -> int:
        return len(self.centres)

    @property
    def link_owners(self) -> Tensor:
        """(links,) the ego-net of each."""
        return self.owners[self.links[0]]

    def total(self, values: Tensor, owners: Tensor | None = None) -> Tensor:
        """(ego-nets, columns) sums of (members, columns) values, or of values with `owners`."""
        totals = values.new_zeros(len(self), values.shape[1])
        return totals.index_add_(0, self.owners if owners is None else owners, values)

    def mean(self, values: Tensor, weights: Tensor | None = None) -> Tensor:
        """(ego-nets, columns) means of the members' values, under (members, 1) weights."""
        weights = torch.ones_like(values[:, :1]) if weights is None else weights
        return self.total(values * weights) / (self.total(weights) + 1e-6)

    def link_ranks(self, keys: Tensor) -> Tensor:
        """Each link's place within its ego-net, from 0, by ascending key."""
        owners, by_key = self.link_owners, keys.argsort(stable=True)
        places = by_key[owners[by_key].argsort(stable=True)].argsort()
        return places - torch.searchsorted(owners, owners)


def ego_nets(inputs: Inputs, rows: Rows) -> EgoNets:
    """Two sampled hops around each row, and the links by which they were reached."""
    first_owners, first = inputs.neighbours(rows, _FIRST_HOP)
    parents, second = inputs.neighbours(first, _SECOND_HOP)
    owners = np.concatenate([np.arange(len(rows)), first_owners, first_owners[parents]])
    found = np.concatenate([rows, first, second])
    _, earliest, members = np.unique(owners << 32 | found, return_index=True, return_inverse=True)
    reached_from = members[np.concatenate([first_owners, len(rows) + parents])]
    links = undirected(np.column_stack([reached_from, members[len(rows) :]]))
    hops = np.repeat([0, 1, 2], [len(rows), len(first), len(second)])
    distinct, nodes = np.unique(found[earliest], return_inverse=True)
    return EgoNets(
        vectors=inputs.vectors(distinct),
        nodes=inputs.tensor(nodes),
        rows=found[earliest],
        owners=inputs.tensor(owners[earliest]),
        hops=inputs.tensor(hops[earliest]),
        centres=inputs.tensor(members[: len(rows)]),
        links=inputs.tensor(np.ascontiguousarray(links.T)),
    )


class Convolutions(nn.Module):
    """GCN layers with skip connections, so that a member's vector stays mostly its own."""

    def __init__(self, layers: int = 2) -> None:
        super().__init__()
        self.layers = nn.ModuleList(GCNConv(HIDDEN, HIDDEN) for _ in range(layers))

    def forward(self, values: Tensor, links: Tensor, weights: Tensor | None = None) -> Tensor:
        """From (nodes, width) values and (2, links) links, which count in both directions."""
        edges = torch.cat([links, links.flip(0)], dim=1)
        for layer in self.layers:
            values = values + layer(values, edges, None if weights is None else weights.repeat(2))
            values = nn.functional.elu(values)
        return values


class SubgraphSelector(Network[EgoNets]):
    """Classifies a node from the part of its ego-net that it selects."""

    learns_several = False  # one selected part explains one class

    def __init__(self, width: int, classes: int) -> None:
        super().__init__(width, classes)
        self.project = nn.Linear(width, HIDDEN)
        self.distance = nn.Parameter(torch.zeros(3, HIDDEN))  # tells the centre from the others

    def batch(self, inputs: Inputs, rows: Rows) -> EgoNets:
        return ego_nets(inputs, rows)

    def members(self, nets: EgoNets) -> Tensor:
        """(members, hidden), before any message is passed."""
        own: Tensor = self.project(self.drop(nets.vectors))
        return own.index_select(0, nets.nodes) + self.distance.index_select(0, nets.hops)

    def selection(self, nets: EgoNets) -> Tensor:
        """(members,) from 0 to 1: how firmly each belongs to the selected subgraph."""
        raise NotImplementedError


def scorer(width: int) -> nn.Module:
    """(rows, width) to (rows, 1)."""
    return nn.Sequential(nn.Linear(width, HIDDEN), nn.Tanh(), nn.Linear(HIDDEN, 1))
