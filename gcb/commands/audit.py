"""`gcb audit`."""

from argparse import Namespace
from collections.abc import Iterator

from gcb import progress
from gcb.commands.arguments import model_path, write_output
from gcb.model import Model, load
from gcb.views.spreadsheet import encoder_for
from gcb.wording import counted

_PRINTED, _NONE = 20, "no class"


def run(options: Namespace) -> None:
    """Print the suspects or write them all, and name overlapping classes and copies."""
    encode = None if options.output is None else encoder_for(options.output)
    model = load(model_path(options.model))
    doubted, judged = len(model.doubted()), len(model.audit.rows)
    say = print if encode is None else progress.note
    if model.graph.label_sets is None:
        say(f"Another class suits better than {doubted:,} of the {counted(judged, 'label')}.")
    else:
        say(f"A label looks wrong or missing on {doubted:,} of {counted(judged, 'labelled node')}.")
    if encode is None:
        suspects = model.suspects(options.count or min(doubted, _PRINTED))
        for node, label, suggestion, score, reason in suspects.itertuples(index=False):
            say(f"{node}: {label or _NONE} -> {suggestion or _NONE} ({score:.2f}). {reason}")
        if doubted > len(suspects):
            say(f"{doubted - len(suspects):,} more; write them all to a file with -o.")
    else:
        suspects = model.suspects(options.count)
        write_output(options.output, encode(suspects))
        say(f"Wrote {counted(len(suspects), 'suspect')} to {options.output}.")
    for finding in _other_findings(model):
        say(finding)


def _other_findings(model: Model) -> Iterator[str]:
    for first, second, nodes, share in model.audit.overlaps[:_PRINTED]:
        yield f"{first} and {second} overlap: {nodes:,} nodes ({share:.0%}) look like the other."
    copies = model.conflicting_copies()
    for group in copies[:_PRINTED]:
        shown = list(group.items())[:_PRINTED]
        listed = ", ".join(f"{node} ({label or _NONE})" for node, label in shown)
        yield f"One text with different labels: {listed}."
    if len(copies) > _PRINTED:
        yield f"{len(copies) - _PRINTED:,} more texts have different labels."
