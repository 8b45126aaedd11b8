"""Ranking mined phrases by meaning: a topic is what the texts that use it are about."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from gcb.concepts.phrases import Phrases
from gcb.text.mining.candidates import Mined

_SAME_TOPIC = 0.7
_LONE_WORD, _BLAND = 0.7, 0.3
_STANDS_ALONE = 0.4  # a word that is complete less often, like "transform", needs its modifier
_MOST_TOPICAL = 1.5
_ALWAYS_KEPT = 150
_MOST_COMPARED = 20  # texts a phrase


def topics_first(mined: Sequence[Mined], phrases: Phrases, features: Tensor) -> Phrases:
    """General topics first, and without the words that texts use in passing, such as "truth".

    `phrases` are the embedded `mined`, and `features` the vectors of the texts they came from.
    """
    aptness = _aptness(mined, phrases.vectors, features)
    usual = max(float(np.median(aptness)), 1e-3)
    lone = np.array([phrase.is_lone for phrase in mined])
    vague = lone & ((aptness < usual) | np.array([p.complete < _STANDS_ALONE for p in mined]))
    worth = np.array([phrase.worth(_MOST_TOPICAL) for phrase in mined]).clip(min=1e-3)
    worth *= (aptness / usual).clip(0.01, 1) ** 2 * np.where(lone, _LONE_WORD, 1)
    worth *= np.where([phrase.is_bland for phrase in mined], _BLAND, 1)
    # A topic is as common as all its wordings together, which varies less between samples.
    kin = (phrases.vectors @ phrases.vectors.T >= _SAME_TOPIC).numpy()
    order = np.lexsort((-worth * (kin @ (worth * ~vague) + worth * vague), vague))
    return phrases.take(order[: max(_ALWAYS_KEPT, np.count_nonzero(~vague))])


def _aptness(mined: Sequence[Mined], vectors: Tensor, features: Tensor) -> np.ndarray:
    """How much nearer a phrase is to the texts that use it than to any text."""
    rows = [phrase.rows[:: -(-len(phrase.rows) // _MOST_COMPARED)] for phrase in mined]
    used, places = np.unique(np.concatenate(rows), return_inverse=True)
    texts = features[torch.from_numpy(used)].float()
    starts = torch.tensor([0, *map(len, rows[:-1])]).cumsum(dim=0)
    users = torch.nn.functional.embedding_bag(torch.from_numpy(places), texts, starts)
    return ((users - texts.mean(dim=0)) * vectors).sum(dim=1).numpy()
