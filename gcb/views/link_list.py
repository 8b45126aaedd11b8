"""A model's kinds of link, arranged for the Concepts page."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.link_weights import LinkKind
from gcb.explain.link_words import kind_title
from gcb.memo import kept_on_first_argument


@dataclass(frozen=True)
class ListedLink:
    """A type of link, as the node at one of its ends sees it."""

    kind: LinkKind
    title: str
    links: int
    percent: int  # its weight


@kept_on_first_argument
def listed_links(classified: ClassifiedGraph) -> list[ListedLink]:
    """The commonest type first; empty for a model that counts all links alike."""
    counts = Counter[tuple[str, bool]]()
    if (arcs := classified.graph.arcs) is not None:
        of_type = np.bincount(arcs.of_type, minlength=len(arcs.types)).tolist()
        counts.update(dict(zip(arcs.types, of_type, strict=True)))
    rows = (
        ListedLink(
            kind, kind_title(kind), counts[kind.type, kind.direction != "both"], round(100 * weight)
        )
        for kind, weight in classified.bottleneck.weights_of_links.items()
    )
    return sorted(rows, key=lambda row: -row.links)
