from argparse import Namespace

from gcb import progress
from gcb.commands.arguments import graph_from, model_path, require_not_input, write_output
from gcb.model import load
from gcb.views.spreadsheet import to_csv


def run(options: Namespace) -> None:
    path = model_path(options.model)
    require_not_input(options.output, path, options.graph, options.edges)
    model = load(path)
    graph = None if options.graph is None else graph_from(options, options.graph)
    predictions = model.predict(graph, activations=options.activations)
    write_output(options.output, to_csv(predictions))
    for note in model.notes:
        progress.note(note)
    progress.note(f"Wrote {len(predictions):,} predictions to {options.output}.")
