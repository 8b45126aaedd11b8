"""`gcb predict`: a table of predictions, written as it is made."""

import gc
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile

import pandas as pd

from gcb import progress
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.many_nodes import with_many_nodes
from gcb.bottleneck.new_nodes import NewNodes, with_new_nodes
from gcb.commands.arguments import graph_from, model_path, output_file, reading_options, reported
from gcb.commands.overwriting import protect
from gcb.errors import GCBError
from gcb.explain.bulk import prediction_frame
from gcb.explain.labelled_rows import LabelledRows
from gcb.model import Model, load
from gcb.readers.columns import matching
from gcb.readers.spilling import read_spilled
from gcb.readers.streaming import LongTable
from gcb.views.changes import scores_report
from gcb.views.report import for_terminal
from gcb.views.spreadsheet import encoder_for, write_parts
from gcb.wording import listed


def run(options: Namespace) -> None:
    """Write a table of predictions."""
    encoder_for(options.output)  # an ending that cannot be written fails before any work
    model = load(model_path(options.model))
    labelled, written = LabelledRows(model.classified), 0

    def frames() -> Iterator[pd.DataFrame]:
        nonlocal labelled, written
        for part in _parts(model, options):
            frame = prediction_frame(part, activations=options.activations, reasons=options.reasons)
            labelled = labelled.with_rows(part) if isinstance(part, NewNodes) else labelled
            written += len(frame)
            yield frame

    with output_file(options.output) as file:
        write_parts(frames(), options.output, file)
    for note in (*scores_report(labelled), *model.notes):
        progress.note(for_terminal([note]))
    progress.note(f"Wrote {written:,} predictions to {options.output}.")


def _require_kept(model: Model, names: list[str]) -> None:
    kept = list(model.classified.graph.columns)
    if lacking := [name for name in names if not matching(name, kept)]:
        raise GCBError(
            f"The model keeps {f'only {listed(kept, 10)}' if kept else 'no columns'} of its nodes, "
            f"not {listed(lacking)}. Name the table after the model, or train with --carry."
        )


def _linked(model: Model, source: Path, options: Namespace) -> Iterator[NewNodes]:
    """One part, since any row may change any other's answer. A long table's texts stay on disk."""
    with TemporaryFile() as texts, TemporaryFile() as vectors:
        read = read_spilled(source, options.edges, reading_options(options, model), texts)
        if read is None:
            yield with_new_nodes(model.classified, graph_from(options, options.graph, model))
            return
        graph = reported(options, *read)
        progress.note("The table is long, so its texts are read a batch at a time.")
        yield with_many_nodes(model.classified, graph, vectors)


def _parts(model: Model, options: Namespace) -> Iterator[ClassifiedGraph]:
    stored = model.classified
    if options.graph is None:
        if model.has_texts:
            _require_kept(model, [*(options.facts or ()), *(options.carry or ())])
        yield stored
        return
    source = Path(options.graph).expanduser()
    table = None if options.edges else LongTable.at(source, reading_options(options, model))
    if table is None:
        yield from _linked(model, source, options)
        return
    protect(options, [table.path])
    progress.note(f"{table.path.name} has {table.rows:,} nodes and no links; it is read in parts.")
    encoder = stored.bottleneck.text_encoder
    with progress.stage("Classifying", table.rows) as advance:
        for number, graph in enumerate(table.parts()):
            # The first part settles the language, so that a long run cannot fail near its end.
            with progress.reporting_to(progress.Silence()):
                features = encoder.embed(graph.documents) if number else None
                new = with_new_nodes(stored, graph, features)
            yield new
            advance(len(graph))
            gc.collect()  # traces refer to their graph, so earlier parts would pile up
