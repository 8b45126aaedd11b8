"""The nodes that training learns from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gcb.arrays import Answers, Mask
from gcb.graph.graph import Graph, Part, Rows

_MOST_PER_PART = 20_000


@dataclass(frozen=True, eq=False)
class Examples:
    """Training nodes first, then validation nodes, then nodes without a label."""

    rows: Rows  # of the `training_view`
    train_labels: Rows
    validation_labels: Rows
    classes: int
    sets: Mask | None = None  # (training and validation nodes, classes), with several labels

    @classmethod
    def of(cls, view: Graph, seed: int) -> Self:
        """A large graph is sampled, small classes last, so that fitting has a bounded cost."""
        random = np.random.default_rng(seed)

        def sample(rows: Rows) -> Rows:
            is_few = len(rows) <= _MOST_PER_PART
            return rows if is_few else random.choice(rows, _MOST_PER_PART, False)

        train = view.labelled_rows(Part.TRAIN)
        if len(train) > _MOST_PER_PART:
            members = [train[view.labels[train] == label] for label in range(len(view.classes))]
            turn = np.concatenate([random.permutation(len(rows)) for rows in members])
            train = np.concatenate(members)[np.argsort(turn, kind="stable")[:_MOST_PER_PART]]
        validation = sample(view.labelled_rows(Part.VALIDATION))
        rows = np.concatenate([train, validation, sample(np.flatnonzero(view.labels < 0))])
        sets = None if view.label_sets is None else view.label_sets[np.append(train, validation)]
        return cls(rows, view.labels[train], view.labels[validation], len(view.classes), sets)

    @property
    def train(self) -> slice:
        """Where the training nodes are among `rows`."""
        return slice(len(self.train_labels))

    @property
    def validation(self) -> slice:
        """Where the validation nodes are among `rows`."""
        return slice(self.train.stop, self.train.stop + len(self.validation_labels))

    @property
    def train_answers(self) -> Answers:
        """The training nodes' labels, or their sets of labels."""
        return self.train_labels if self.sets is None else self.sets[self.train]

    @property
    def validation_answers(self) -> Answers:
        """As `train_answers`."""
        return self.validation_labels if self.sets is None else self.sets[self.validation]

    @property
    def judges(self) -> tuple[slice, Answers]:
        """The validation nodes and their labels. A tiny graph has only training nodes to ask."""
        if len(self.validation_labels):
            return self.validation, self.validation_answers
        return self.train, self.train_answers
