"""`gcb explain`."""

import json
from argparse import Namespace

from gcb.commands.arguments import graph_from, model_path, write_output
from gcb.model import load


def run(options: Namespace) -> None:
    """Print one node's explanation, and write it as a page if asked."""
    model = load(model_path(options.model))
    explanation = model.explain(
        options.node,
        off=options.off,
        activations=dict(options.set),
        without=options.without,
        text=options.text,
        graph=None if options.graph is None else graph_from(options, options.graph, model),
    )
    if options.html:
        write_output(options.html, explanation.to_html().encode())
    print(json.dumps(explanation.to_dict(), indent=1) if options.json else explanation)
