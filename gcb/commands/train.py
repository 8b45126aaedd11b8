from argparse import Namespace
from dataclasses import replace

from gcb.bottleneck.recipes import recipe_named
from gcb.commands.arguments import graph_from, model_path
from gcb.model import load
from gcb.storage import require_free
from gcb.training import train


def run(options: Namespace) -> None:
    require_free(options.output, overwrite=options.overwrite)
    keep = load(model_path(options.keep_concepts)) if options.keep_concepts else None
    recipe = recipe_named(options.recipe or "default")
    if keep is not None and options.recipe is None:
        recipe = keep.classifier.bottleneck.recipe
    if options.graph_encoder not in (None, recipe.graph_encoder):
        recipe = replace(recipe, graph_encoder=options.graph_encoder, pretraining="shipped")
    recipe = replace(recipe, pretraining=options.pretraining or recipe.pretraining)
    model = train(
        graph_from(options, options.graph),
        concepts=options.concepts,
        concept_list=options.concept_list,
        llm=options.llm,
        about=options.about,
        keep=keep,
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
