"""`gcb train`."""

from argparse import Namespace
from dataclasses import replace

from gcb.api import train
from gcb.bottleneck.recipes import PaperRecipe, TrainableRecipe, recipe_named, successor
from gcb.commands.arguments import graph_from, model_path, saved_as
from gcb.errors import GCBError
from gcb.model import Model, load
from gcb.storage.file import require_free
from gcb.training.labelling.classes import described


def run(options: Namespace) -> None:
    """Train a model, save it and print its scores."""
    require_free(options.output, overwrite=options.overwrite)
    keep = load(model_path(options.keep_concepts)) if options.keep_concepts else None
    recipe = _recipe(options, keep)
    classes = described(options.classes) if options.classes else None
    if options.no_texts and isinstance(recipe, PaperRecipe):
        raise GCBError("Only the default recipe's models can be saved without their texts.")
    model = train(
        graph_from(options, options.graph, *([] if keep is None else [keep])),
        classes=classes,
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
    model = model.without_texts() if options.no_texts else model
    model.save(options.output, overwrite=options.overwrite)
    print(f"{len(model.concepts)} concepts: {', '.join(model.concepts)}")
    for part, score in model.scores.items():
        print(f"{part.capitalize()}: {score}.")
    if not model.scores:
        print("No labelled nodes were held out, so there are no scores.")
    for note in model.notes:
        print(note)
    print(saved_as(options.output, model.has_texts))


def _recipe(options: Namespace, keep: Model | None) -> TrainableRecipe:
    """Only the paper's recipe has a graph encoder, so asking for one asks for that recipe."""
    recipe = recipe_named(options.recipe or "default")
    if keep is not None and options.recipe is None:
        recipe = successor(keep.bottleneck.recipe)
    if options.graph_encoder is None and options.pretraining is None:
        return recipe
    if options.recipe == "default":
        raise GCBError(
            "The default recipe has no graph encoder to choose or pretrain; use --recipe paper."
        )
    paper = recipe if isinstance(recipe, PaperRecipe) else PaperRecipe()
    if options.graph_encoder not in (None, paper.graph_encoder):
        paper = replace(paper, graph_encoder=options.graph_encoder, pretraining="shipped")
    return replace(paper, pretraining=options.pretraining or paper.pretraining)
