"""`gcb leakage`."""

import json
from argparse import Namespace

from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.recipes import QuotedRecipe, recipe_named
from gcb.commands.arguments import graph_from, model_path
from gcb.experiments.leakage import LeakageCheck
from gcb.experiments.leakage_curves import SETTINGS, Leakage
from gcb.graph.checks import require_trainable
from gcb.model import load
from gcb.readers.reading import NAMED_GRAPHS
from gcb.storage.file import is_model_file
from gcb.text.choice import text_encoder_for

_HEADINGS = {"words": "random words", "phrases": "random phrases"}


def run(options: Namespace) -> None:
    """Print the leakage curves."""
    path = model_path(options.graph)
    if options.graph not in NAMED_GRAPHS and is_model_file(path):
        curves = load(path).leakage(options.recipe, options.seeds)
    else:
        graph = graph_from(options, options.graph)
        require_trainable(graph)
        recipe = recipe_named(options.recipe or "default")
        encoder = text_encoder_for(graph, skim=isinstance(recipe, QuotedRecipe))
        embedded = EmbeddedGraph.of(graph, encoder)
        count = recipe.most_concepts(len(graph.classes))
        *_, curves = LeakageCheck(embedded, recipe, count, options.seeds).run()
    print(json.dumps(curves.to_dict(), indent=1) if options.json else _table(curves))


def _table(curves: Leakage) -> str:
    lines = [str(curves.summary)]
    headings = "".join(f"{_HEADINGS.get(name, name):>16}" for name in ("GCB", *curves.controls))
    for setting in SETTINGS:
        lines += ["", f"{setting:<8}{'K':>4}{headings}"]
        for real in curves.curve(setting, "gcb"):
            means = [
                real,
                *(curves.at(setting, series, real.concepts) for series in curves.controls),
            ]
            cells = "".join(f"{mean.f1:9.1f} ± {mean.f1_std:4.1f}" for mean in means if mean)
            lines.append(f"{real.concepts:>12}{cells}")
        if (box := curves.black_box(setting)) and (chance := curves.at(setting, "chance")):
            lines.append(f"Black box ({box.series}) {box.f1:.1f}, chance {chance.f1:.1f}.")
    method = f"Test macro-F1 over {curves.seeds} seeds."
    if curves.unrelated_fields:
        method += f" Unrelated, model-written phrases: {', '.join(curves.unrelated_fields)}."
    return "\n".join([*lines, "", method, curves.caveat, *curves.notes])
