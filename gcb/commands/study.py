"""`gcb study`."""

from argparse import Namespace

from gcb.commands.arguments import graph_from
from gcb.errors import GCBError
from gcb.experiments.study import run_study
from gcb.views.study_files import write_study


def run(options: Namespace) -> None:
    """Run or resume a study, and write its tables and report."""
    graphs = [graph_from(options, source) for source in options.graphs]
    chosen = {name: value for name in ("parts", "methods") if (value := getattr(options, name))}
    study = run_study(
        graphs,
        options.output,
        seeds=options.seeds,
        test_nodes=options.test_nodes,
        balanced=not options.unbalanced,
        workers=options.workers,
        text_encoder=options.text_encoder,
        **chosen,
    )
    for path in write_study(study, options.output):
        print(path)
    if study.failures:
        raise GCBError(f"{len(study.failures)} runs failed, as said above; rerun to retry them.")
