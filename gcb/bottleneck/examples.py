"""The nodes that selection and fitting learn from."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gcb.bottleneck.space import Positions
from gcb.graph.graph import Graph, Part, Rows

_MOST_PER_PART = 20_000


@dataclass(frozen=True, eq=False)
class Examples:
    """Training nodes first, then validation nodes, then nodes without a label."""

    positions: Positions
    train_labels: Tensor
    validation_labels: Tensor
    classes: int

    @property
    def train(self) -> slice:
        return slice(len(self.train_labels))

    @property
    def validation(self) -> slice:
        return slice(self.train.stop, self.train.stop + len(self.validation_labels))


def example_rows(view: Graph, seed: int) -> Rows:
    """Rows of a `training_view` in the order of `Examples`.

    A large graph is sampled, small classes last, so that fitting costs the same at any size.
    """
    random = np.random.default_rng(seed)

    def sample(rows: Rows) -> Rows:
        return rows if len(rows) <= _MOST_PER_PART else random.choice(rows, _MOST_PER_PART, False)

    train = view.labelled_rows(Part.TRAIN)
    if len(train) > _MOST_PER_PART:
        members = [train[view.labels[train] == label] for label in range(len(view.classes))]
        turn = np.concatenate([random.permutation(len(rows)) for rows in members])
        train = np.concatenate(members)[np.argsort(turn, kind="stable")[:_MOST_PER_PART]]
    validation = sample(view.labelled_rows(Part.VALIDATION))
    return np.concatenate([train, validation, sample(np.flatnonzero(view.labels < 0))])


def examples_of(view: Graph, rows: Rows, positions: Positions) -> Examples:
    """`positions` are those of the `example_rows`."""
    assert view.split is not None
    labels, split = view.labels[rows], view.split[rows]
    train, validation = (
        torch.from_numpy(labels[(split == part) & (labels >= 0)])
        for part in (Part.TRAIN, Part.VALIDATION)
    )
    return Examples(positions, train, validation, len(view.classes))
