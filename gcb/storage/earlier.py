"""Formats 1 and 2, read as the present one."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcb.concepts.concept import Concept, position_of
from gcb.storage.manifest import MANIFEST, Contents, CosineSettings, Manifest

Arrays = Mapping[str, NDArray[Any]]
_TYPED = re.compile(r"(?:Added|Reworded “.*” as) “(.*)”", re.DOTALL)
_GUESS_SCALE, _OFF_TOPIC = 0.05, 0.45  # those formats fix them


def upgraded(old: dict[str, Any], arrays: Arrays) -> tuple[Manifest, Contents, Arrays]:
    """From model.json and the arrays of such a file. Every prediction stays as it was."""
    recipe, floor = old["recipe"], old["floor_quantile"]
    is_paper = floor is None and recipe["predictor"] == "mlp" and not recipe.get("grounded")
    new_recipe = {**recipe, "kind": "paper"} if is_paper else {"kind": "resemblance"}
    manifest = MANIFEST.validate_json(json.dumps({**old, "recipe": new_recipe}))

    actions = (_TYPED.fullmatch(edit.action) for edit in manifest.provenance.history)
    typed = [match[1] for match in actions if match]
    concepts = tuple(
        replace(
            Concept.bare(name), gate=gate, edited=gate < 1 or position_of(name, typed) is not None
        )
        for name, gate in zip(manifest.concepts, arrays["gates"].tolist(), strict=True)
    )
    offered: list[str] = old["candidates"]
    spare = [at for at, name in enumerate(offered) if position_of(name, manifest.concepts) is None]
    candidates = tuple(Concept.bare(offered[at]) for at in spare)
    contents = Contents(
        classes=len(arrays["classes"]),
        concepts=concepts,
        candidates=candidates,
        phrases=tuple(concept.name for concept in (*concepts, *candidates)),
        guess_scale=_GUESS_SCALE,
        settings=CosineSettings(old["graph_encoder"], old["text_only_encoder"], _OFF_TOPIC),
    )
    renamed = {name: arrays[name] for name in arrays if name != "reference" or not is_paper}
    renamed["phrases"] = np.vstack([renamed["concepts"], renamed["candidates"][spare]])
    if floor is not None:
        renamed["floor_quantile"] = np.array(floor, np.float64)
    return manifest, contents, renamed
