"""`gcb evaluate`."""

import json
from argparse import Namespace
from dataclasses import asdict

from gcb.commands.arguments import graph_from
from gcb.experiments.evaluation import evaluate


def run(options: Namespace) -> None:
    """Print each method's scores and notes."""
    graph = graph_from(options, options.graph)
    results = evaluate(
        graph,
        options.methods or "gcb,gcn,mlp",
        setting=options.setting,
        test_nodes=options.test_nodes,
        seeds=options.seeds,
        balanced=not options.unbalanced,
        concepts=options.concepts,
        text_encoder=options.text_encoder,
    )
    if options.json:
        print(json.dumps([asdict(result) for result in results], indent=1))
        return
    print(f"{'method':<10}  {'macro-F1':>11}  balanced accuracy")
    for r in results:
        print(f"{r.method:<10}  {r.f1:5.1f} ± {r.f1_std:3.1f}  {r.bacc:11.1f} ± {r.bacc_std:3.1f}")
    print(f"{options.setting}, test nodes {options.test_nodes}, seeds: {options.seeds}.")
    for seed, majority in enumerate(results[0].majority_classes):
        if majority:
            print(f"Majority classes of seed {seed}: {', '.join(majority)}.")
    for result in results:
        for note in result.notes:
            print(f"{result.method}: {note}")
