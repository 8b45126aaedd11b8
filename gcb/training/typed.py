"""Families for the names that a person or an LLM gives."""

from collections.abc import Sequence

import numpy as np

from gcb.arrays import largest_first
from gcb.concepts.concept import Concept
from gcb.text.encoder import TextEncoder
from gcb.training.kinship import kin
from gcb.training.vocabulary import Vocabulary

_WORTH_A_LOOK = 0.25
_SUGGESTIONS = 12


def typed_concepts(
    vocabulary: Vocabulary, names: Sequence[str], encoder: TextEncoder
) -> list[Concept]:
    """Each name with its kin. They count by how near they are to it, whatever their class."""
    vocabulary, positions = vocabulary.with_typed(names, encoder)
    strengths, vectors = kin(vocabulary, positions), vocabulary.vectors
    rows, phrases = strengths.tocoo().coords
    strengths.data = np.einsum("ij,ij->i", vectors[positions[rows]], vectors[phrases]).clip(0.1, 1)
    return vocabulary.concepts(names, strengths)


def suggested_phrases(vocabulary: Vocabulary, concept: Concept, encoder: TextEncoder) -> list[str]:
    """Phrases that only a looser bound would let into the family, the nearest first."""
    vocabulary, positions = vocabulary.with_typed([concept.name], encoder)
    members = [
        vocabulary.position_of.get(key) for key in vocabulary.words.rules.keys(concept.phrases)
    ]
    near = np.setdiff1d(
        kin(vocabulary, positions, _WORTH_A_LOOK).indices, [at for at in members if at is not None]
    )
    near = near[vocabulary.counts[near] > 0].astype(np.int64)
    nearness = vocabulary.vectors[near] @ vocabulary.vectors[positions[0]]
    best = largest_first(nearness * vocabulary.name_quality(near) ** 0.2)[:_SUGGESTIONS]
    return [vocabulary.phrases[at] for at in near[best]]
