"""`gcb compare`: what changes from one model to another."""

import json
from argparse import Namespace

from gcb.commands.arguments import graph_from, model_path
from gcb.model import load
from gcb.views.changes import comparison_report


def run(options: Namespace) -> None:
    """Print the comparison."""
    first, second = (load(model_path(name)) for name in (options.model, options.other))
    graph = None if options.graph is None else graph_from(options, options.graph, first, second)
    comparison = first.compare(second, graph)
    if options.json:
        print(json.dumps(comparison.to_dict(), indent=1))
    else:
        print(comparison_report(comparison, (options.model, options.other)))
