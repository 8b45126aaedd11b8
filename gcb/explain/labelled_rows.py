"""How a model does on new rows that have labels."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.new_nodes import NewNodes
from gcb.explain.scorecard import Scorecard
from gcb.graph.graph import UNLABELLED


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """Only counts are kept, so the rows may come in any number of parts."""

    home: ClassifiedGraph
    pairs: Counter[tuple[str, str]] = field(default_factory=Counter)  # (label, prediction)
    seen_before: int = 0  # rows whose text the model's graph has; a model without texts finds none

    def with_rows(self, new: NewNodes) -> Self:
        """With the labelled ones among these too."""
        graph = new.graph
        rows = np.flatnonzero(graph.labels[: new.count] != UNLABELLED)
        if not len(rows):
            return self
        found = zip(graph.labels[rows].tolist(), new.predict(rows).classes.tolist(), strict=True)
        pairs = Counter((graph.classes[label], new.classes[guess]) for label, guess in found)
        known = set(self.home.graph.documents if self.home.has_texts else ())
        seen = sum(graph.documents[row] in known for row in rows.tolist())
        return replace(self, pairs=self.pairs + pairs, seen_before=self.seen_before + seen)

    @property
    def unknown_classes(self) -> list[str]:
        """The labels that the model cannot predict."""
        return sorted({label for label, _ in self.pairs} - set(self.home.classes))

    @cached_property
    def scores(self) -> Scorecard | None:
        """None without labelled rows."""
        names = [*self.home.classes, *self.unknown_classes]
        pairs = np.array([list(map(names.index, pair)) for pair in self.pairs], np.int64)
        counts = np.array(list(self.pairs.values()), np.int64)
        labels, predictions = pairs.reshape(-1, 2).repeat(counts, axis=0).T
        return Scorecard.of(names, labels, predictions)
