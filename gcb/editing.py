"""The part of a Model that edits its concepts."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, Self

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.training import edits

CONCEPT_EDITS = (
    "set_gate", "add_concept", "remove_concept", "reword_concept", "resize", "add_phrase",
    "remove_phrase", "move_phrase", "rename_concept", "merge_concepts", "split_concept",
    "set_link_weight",
)  # fmt: skip


class Editing(ABC):
    """Methods of `Model`. Each returns a new one, and takes a `note` for its history."""

    classified: ClassifiedGraph
    fitter: Any

    @abstractmethod
    def _edited(self, action: str, edited: ClassifiedGraph, note: str, *call: Any) -> Self:
        """The model after an edit, with a line in its history."""

    def set_gate(self, concept: str, gate: float, note: str = "") -> Self:
        """Multiply a concept by `gate`, from 0 to 1. Nothing is refitted."""
        edited = edits.set_gate(self.classified, concept, gate)
        action = f"Set the gate of “{concept}” to {gate:.0%}"
        return self._edited(action, edited, note, "set_gate", concept, float(gate))

    def add_concept(self, phrase: str, note: str = "") -> Self:
        """Add a concept of this name, with the phrases that say it, and refit."""
        edited = self._editor.add_concept(phrase)
        return self._edited(f"Added “{edited.concepts[-1]}”", edited, note, "add_concept", phrase)

    def remove_concept(self, concept: str, note: str = "") -> Self:
        """Remove a concept for good, and refit."""
        edited = self._editor.remove_concept(concept)
        return self._edited(f"Removed “{concept}”", edited, note, "remove_concept", concept)

    def reword_concept(self, concept: str, phrase: str, note: str = "") -> Self:
        """Put a new concept in this one's place, with its gate, and refit."""
        edited = self._editor.reword_concept(concept, phrase)
        action = f"Reworded “{concept}” as “{phrase.strip()}”"
        return self._edited(action, edited, note, "reword_concept", concept, phrase)

    def rename_concept(self, concept: str, name: str, note: str = "") -> Self:
        """Change only a concept's name. No prediction changes."""
        edited = edits.rename_concept(self.classified, concept, name)
        action = f"Renamed “{concept}” as “{name.strip()}”"
        return self._edited(action, edited, note, "rename_concept", concept, name)

    def add_phrase(self, concept: str, phrase: str, note: str = "") -> Self:
        """Let a phrase of up to 8 words count fully as a concept, and refit."""
        edited = self._editor.add_phrase(concept, phrase)
        action = f"Added “{phrase.strip()}” to “{concept}”"
        return self._edited(action, edited, note, "add_phrase", concept, phrase)

    def remove_phrase(self, concept: str, phrase: str, note: str = "") -> Self:
        """Strike a phrase, in any of its spellings, from a concept, and refit."""
        edited = self._editor.remove_phrase(concept, phrase)
        action = f"Struck “{phrase.strip()}” from “{concept}”"
        return self._edited(action, edited, note, "remove_phrase", concept, phrase)

    def move_phrase(self, concept: str, phrase: str, target: str, note: str = "") -> Self:
        """Move a phrase from one concept to another, and refit."""
        edited = self._editor.move_phrase(concept, phrase, target)
        action = f"Moved “{phrase.strip()}” from “{concept}” to “{target}”"
        return self._edited(action, edited, note, "move_phrase", concept, phrase, target)

    def merge_concepts(self, concepts: Iterable[str], name: str, note: str = "") -> Self:
        """Make one concept of several, with all their phrases, and refit."""
        names = list(names_of(concepts))
        edited = self._editor.merge_concepts(names, name)
        action = f"Merged {' and '.join(f'“{each}”' for each in names)} as “{name.strip()}”"
        return self._edited(action, edited, note, "merge_concepts", names, name)

    def split_concept(
        self, concept: str, phrases: Iterable[str], name: str, note: str = ""
    ) -> Self:
        """Make a new concept of some of this one's phrases, and refit."""
        leaving = list(names_of(phrases))
        edited = self._editor.split_concept(concept, leaving, name)
        action = f"Split “{name.strip()}” off “{concept}”"
        return self._edited(action, edited, note, "split_concept", concept, leaving, name)

    def resize(self, concepts: int, note: str = "") -> Self:
        """Prune or grow to this many concepts, and refit. Edited ones stay as they are."""
        edited = self._editor.resize(concepts)
        action = f"Went from {len(self.classified.concepts)} to {concepts} concepts"
        return self._edited(action, edited, note, "resize", int(concepts))

    def set_link_weight(
        self, link_type: str, weight: float, direction: str | None = None, note: str = ""
    ) -> Self:
        """Let one type of link count from 0 to 1, and refit.

        direction: "out" for what it passes to its source, "in" to its target; by default both.
        """
        from gcb.training.link_edits import set_link_weight

        edited = set_link_weight(self.classified, link_type, weight, direction)
        way = {"out": "outgoing ", "in": "incoming "}.get(direction or "", "")
        named = f"“{link_type}” " if link_type else ""
        action = f"Set the weight of {way}{named}links to {weight:.0%}"
        call = "set_link_weight", link_type, float(weight), direction
        return self._edited(action, edited, note, *call)

    @property
    def _editor(self) -> edits.Editor:
        return edits.Editor(self.classified, self.fitter())


def names_of(names: Iterable[object]) -> tuple[str, ...]:
    """One name may stand for a list of one."""
    return (names,) if isinstance(names, str) else tuple(map(str, names))
