"""Phrases that should not work. What a model scores with them does not come from meaning."""

import numpy as np

from gcb.arrays import Floats
from gcb.concepts.phrases import Phrases
from gcb.folders import ASSETS
from gcb.text.encoder import TextEncoder

_NUMBERS = 300
_FIELDS_USED = 3


def number_tokens(seed: int, below: int = 1000) -> list[str]:
    """The paper's GCB-RC concepts: arbitrary numbers such as '1' and '99'."""
    return list(map(str, np.random.default_rng(seed).choice(below, _NUMBERS, replace=False)))


def unrelated_phrases(encoder: TextEncoder, mined: Floats) -> tuple[list[str], Phrases]:
    """The names and phrases of the model-written fields that are least like the mined vectors."""
    lines = (ASSETS / "unrelated_fields.txt").read_text(encoding="utf-8").splitlines()
    entries = (line.split(": ") for line in lines if not line.startswith("#"))
    fields = {name: Phrases.embed(phrases.split(", "), encoder) for name, phrases in entries}

    def likeness(name: str) -> float:
        return float((fields[name].vectors @ mined.T).max(axis=1).mean())

    first, *others = chosen = sorted(fields, key=likeness)[:_FIELDS_USED]
    return chosen, sum((fields[name] for name in others), fields[first])
