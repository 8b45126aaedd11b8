"""Whether activations find the nodes that people tagged with a phrase."""

from collections import Counter

import torch

from gcb.bottleneck.classifier import PlacedGraph
from gcb.concepts.phrases import Phrases
from gcb.explain.measures import keyword_alignment

_MOST_KEYWORDS, _FEWEST_TAGGED = 100, 10


def alignment_with_keywords(placed: PlacedGraph) -> tuple[float, float] | None:
    """Of activations and of plain text cosines, for the commonest keywords if there are any."""
    keywords, rows = placed.graph.keywords, placed.open_rows
    if keywords is None or not placed.text_encoder.is_here:
        return None
    tags = [set(keywords[row]) for row in rows]
    counts = Counter(keyword for own in tags for keyword in sorted(own))
    common = [name for name, count in counts.most_common(_MOST_KEYWORDS) if count >= _FEWEST_TAGGED]
    if not common:
        return None
    phrases = Phrases(tuple(common), placed.text_encoder.embed_typed(common).float())
    taken = torch.from_numpy(rows)
    tagged = torch.tensor([[name in own for name in common] for own in tags])
    directions = placed.space.directions(phrases)
    return (
        keyword_alignment(placed.open_positions.activations(directions), tagged),
        keyword_alignment(placed.features[taken].float() @ phrases.vectors.T, tagged),
    )
