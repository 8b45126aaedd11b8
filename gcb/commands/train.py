from argparse import Namespace
from dataclasses import replace

from gcb.bottleneck.recipes import recipe_named
from gcb.commands.arguments import graph_from, model_path
from gcb.model import load
from gcb.storage import require_free
from gcb.training import train


def run(options: Namespace) -> None:
    require_free(options.output, overwrite=options.overwrite)
    recipe = recipe_named(options.recipe)
    recipe = replace(
        recipe,
        graph_encoder=options.graph_encoder or recipe.graph_encoder,
        pretraining=options.pretraining or recipe.pretraining,
    )
    model = train(
        graph_from(options, options.graph),
        concepts=options.concepts,
        concept_list=options.concept_list,
        llm=options.llm,
        about=options.about,
        keep=load(model_path(options.keep_concepts)) if options.keep_concepts else None,
        recipe=recipe,
        text_encoder=options.text_encoder,
        all_labels=options.all_labels,
        seed=options.seed,
    )
    model.save(options.output, overwrite=options.overwrite)
    print(f"{len(model.concepts)} concepts: {', '.join(model.concepts)}")
    for part, score in model.scores.items():
        print(f"{part.capitalize()}: {score}.")
    if not model.scores:
        print("No labelled nodes were held out, so there are no scores.")
    for note in model.notes:
        print(note)
    print(f"Saved as {options.output}, which contains the graph's texts.")
