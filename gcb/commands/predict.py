"""`gcb predict`."""

from argparse import Namespace

from gcb import progress
from gcb.commands.arguments import graph_from, model_path, write_output
from gcb.model import load
from gcb.views.spreadsheet import encoder_for


def run(options: Namespace) -> None:
    """Write a table of predictions."""
    encode = encoder_for(options.output)
    model = load(model_path(options.model))
    graph = None if options.graph is None else graph_from(options, options.graph)
    predictions = model.predict(graph, activations=options.activations)
    write_output(options.output, encode(predictions))
    for note in model.notes:
        progress.note(note)
    progress.note(f"Wrote {len(predictions):,} predictions to {options.output}.")
