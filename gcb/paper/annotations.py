"""The concepts that an instance shows, as targets for pretraining, without an LLM."""

from collections import Counter
from collections.abc import Sequence

import torch
from torch import Tensor

from gcb.concepts.phrases import Phrases
from gcb.graph.graph import Graph
from gcb.graph.instances import CONCEPTS_PER_INSTANCE, Instance

_NEAREST = 50


def mined_annotations(
    graph: Graph, instance: Instance, features: Tensor, mined: Phrases
) -> list[str]:
    """Of the mined phrases nearest in meaning to an instance, first those that its texts contain.

    features: (the instance's nodes, width). The centre counts as much as all the rest.
    """
    own, around = features[0].float(), features[1:].float().sum(dim=0)
    meaning = own + torch.nn.functional.normalize(around, dim=0)
    if not meaning.any():
        return []
    nearest = (
        (torch.from_numpy(mined.vectors) @ meaning).topk(min(_NEAREST, len(mined))).indices.tolist()
    )
    names = [mined.names[position] for position in nearest]
    words = "\n".join(graph.documents[row] for row in instance.rows).casefold()
    return sorted(names, key=lambda name: name.casefold() not in words)[:CONCEPTS_PER_INSTANCE]


def keyword_annotations(keywords: Sequence[tuple[str, ...]], instance: Instance) -> list[str]:
    """The centre's keywords, then those that most of its neighbours have."""
    centre, *others = instance.rows
    around = Counter(keyword for row in others for keyword in keywords[row])
    ranked = [*keywords[centre], *(keyword for keyword, _ in around.most_common())]
    return list(dict.fromkeys(filter(None, map(str.strip, ranked))))[:CONCEPTS_PER_INSTANCE]
