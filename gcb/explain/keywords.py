"""Whether activations find the nodes that people tagged with a phrase."""

from collections import Counter

import numpy as np

from gcb.bottleneck.classified import ClassifiedGraph
from gcb.explain.measures import keyword_alignment

_MOST_KEYWORDS, _FEWEST_TAGGED = 100, 10


def common_keywords(classified: ClassifiedGraph) -> list[str]:
    """The commonest keywords of the nodes outside the test set; none if the graph has none."""
    keywords, rows = classified.graph.keywords, classified.embedded.open_rows
    counts = (
        Counter(name for row in rows for name in sorted(set(keywords[row])))
        if keywords
        else Counter()
    )
    return [name for name, count in counts.most_common(_MOST_KEYWORDS) if count >= _FEWEST_TAGGED]


def alignment_with_keywords(typed: ClassifiedGraph) -> tuple[float, float]:
    """Of activations and of plain text cosines, where the concepts are named after keywords."""
    embedded, names = typed.embedded, typed.concepts
    keywords, rows = embedded.graph.keywords, embedded.open_rows
    assert keywords is not None
    tagged = np.array([[name in own for name in names] for own in (set(keywords[r]) for r in rows)])
    vectors = embedded.text_encoder.embed_typed(names).astype(np.float32)
    cosines = embedded.features[rows].astype(np.float32) @ vectors.T
    return keyword_alignment(typed.sample_activations, tagged), keyword_alignment(cosines, tagged)
