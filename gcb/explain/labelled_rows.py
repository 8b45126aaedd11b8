"""How a model does on new rows that have labels."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from gcb.arrays import as_sets
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.new_nodes import NewNodes
from gcb.explain.scorecard import Scorecard
from gcb.graph.graph import UNLABELLED

_Names = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Only counts are kept, so the rows may come in any number of parts."""

    home: ClassifiedGraph
    pairs: Counter[tuple[_Names, _Names]] = field(default_factory=Counter)  # (labels, predictions)
    seen_before: int = 0  # rows whose text the model's graph has; a model without texts finds none

    def with_rows(self, new: NewNodes) -> Self:
        """With the labelled ones among these too."""
        graph = new.graph
        rows = np.flatnonzero(graph.labels[: new.count] != UNLABELLED)
        if not len(rows):
            return self
        given = as_sets(new.predict(rows).answers(), len(new.classes))
        pairs = Counter(
            (tuple(compress(graph.classes, labels)), tuple(compress(new.classes, guesses)))
            for labels, guesses in zip(graph.members(rows).tolist(), given.tolist(), strict=True)
        )
        known = set(self.home.graph.documents if self.home.has_texts else ())
        seen = sum(graph.documents[row] in known for row in rows.tolist())
        return replace(self, pairs=self.pairs + pairs, seen_before=self.seen_before + seen)

    @property
    def unknown_classes(self) -> list[str]:
        """The labels that the model cannot predict."""
        return sorted(
            {label for labels, _ in self.pairs for label in labels} - set(self.home.classes)
        )

    @cached_property
    def scores(self) -> Scorecard | None:
        """None without labelled rows."""
        names = [*self.home.classes, *self.unknown_classes]
        sets = np.array(
            [[[name in side for name in names] for side in pair] for pair in self.pairs], bool
        )
        sets = sets.reshape(-1, 2, len(names))
        outcomes = sets if self.home.gives_several else sets.argmax(axis=2)
        outcomes = outcomes.repeat(list(self.pairs.values()), axis=0)
        return Scorecard.of(names, outcomes[:, 0], outcomes[:, 1])
