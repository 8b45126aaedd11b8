"""Where candidate concepts come from, when they are not mined."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from gcb.graph.graph import Graph

LIST_MARKER = re.compile(r"^(?:[-*•–+]\s+|•|\**\(?\d{1,4}[.)]\**\s+)")


class ConceptSource(Protocol):
    @property
    def description(self) -> str:
        """How results name this source, such as "a list of 40 phrases"."""

    def propose(self, graph: Graph, seed: int) -> Sequence[str]:
        """Candidate phrases. `graph` holds only what training may see."""


@dataclass(frozen=True)
class Listed:
    """The user's own phrases."""

    phrases: Sequence[str]

    @property
    def description(self) -> str:
        return f"a list of {len(self.propose_all())} phrases"

    def propose_all(self) -> list[str]:
        tidy = (" ".join(phrase.split()) for phrase in self.phrases)
        return list(dict.fromkeys(filter(None, tidy)))

    def propose(self, graph: Graph, seed: int) -> Sequence[str]:
        return self.propose_all()
