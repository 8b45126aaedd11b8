"""Two saved models that a visitor compares, and the page of changed nodes that is shown."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from gcb.errors import ModelError
from gcb.explain.classes import ClassScore
from gcb.explain.comparison import ChangedNode, Comparison
from gcb.explain.scorecard import side_by_side
from gcb.ui import saved_models
from gcb.views.changes import changed_sentence, comparison_notes, link_changes

_PAGE_SIZE = 8


@dataclass(frozen=True, eq=False)
class Compared:
    """As the template reads it."""

    names: tuple[str, str]
    comparison: Comparison
    sentence: str
    start: int = 0

    @classmethod
    def of(cls, first: str, second: str) -> Self:
        """Does the work now, so that a refusal comes with the click."""
        paths = saved_models.paths()
        if not {first, second} <= paths.keys():
            raise ModelError("One of those models is no longer saved here; reload the page.")
        one, other = (saved_models.load_shared(paths[name]) for name in (first, second))
        if not (one.has_texts or other.has_texts):
            raise ModelError("Neither model has nodes to compare them on; choose one with texts.")
        comparison = one.compare(other)
        said = [changed_sentence(comparison), *comparison_notes(comparison)]
        return cls((first, second), comparison, " ".join(said))

    @property
    def links(self) -> list[tuple[str, str, str]]:
        return link_changes(self.comparison)

    @property
    def classes(self) -> dict[str, list[ClassScore | None]]:
        return side_by_side(*self.comparison.scores)

    @cached_property
    def nodes(self) -> list[ChangedNode]:
        return self.comparison.changed(self.start, self.start + _PAGE_SIZE)

    def turned(self, direction: int) -> Self:
        start = self.start + direction * _PAGE_SIZE
        return (
            replace(self, start=start) if 0 <= start < len(self.comparison.changed_rows) else self
        )
