"""`gcb export`: a copy of a model in the present format, with or without its texts."""

from argparse import Namespace

from gcb.commands.arguments import model_path, saved_as
from gcb.model import load
from gcb.storage.file import require_free


def run(options: Namespace) -> None:
    """Write the copy, and say what it lacks."""
    require_free(options.output, overwrite=options.overwrite)
    full = load(model_path(options.model))
    model = full.without_texts() if options.no_texts else full
    model.save(options.output, overwrite=options.overwrite, results=True)
    if full.has_texts and not model.has_texts:
        kept, had = (len(each.bottleneck.phrases) for each in (model, full))
        concepts = f"{len(model.concepts)} of {len(full.concepts)} concepts"
        print(f"Kept {kept:,} of {had:,} phrases, in {concepts}.", *model.notes)
        for part, score in model.scores.items():
            print(f"{part.capitalize()}: macro-F1 {score.f1:.1f}, from {full.scores[part].f1:.1f}.")
    print(saved_as(options.output, model.has_texts))
