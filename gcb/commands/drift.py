"""`gcb drift`: new nodes held against a model's own."""

import json
from argparse import Namespace

from gcb.commands.arguments import graph_from, model_path
from gcb.model import load
from gcb.views.changes import drift_report


def run(options: Namespace) -> None:
    """Print the report."""
    model = load(model_path(options.model))
    drift = model.drift(graph_from(options, options.graph, model))
    if options.json:
        print(json.dumps(drift.to_dict(options.precision), indent=1))
    else:
        print(drift_report(drift, options.precision))
