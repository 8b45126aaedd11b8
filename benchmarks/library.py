"""Library calls: explanations against GNNExplainer, edits, and the leakage curves."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

import gcb
from benchmarks.timing import Cost, of_call, of_each, report
from gcb.experiments.leakage import COUNTS, LeakageCheck
from gcb.experiments.leakage_curves import SETTINGS, Leakage
from gcb.experiments.protocols import make_trial
from gcb.trainers import new_trainer


def sample_nodes(model: gcb.Model, count: int) -> list[str]:
    rows = np.random.default_rng(0).choice(len(model.graph), count, replace=False)
    return [model.graph.ids[row] for row in rows]


def time_library(path: Path) -> None:
    name = path.stem
    report("open a model and predict every node", name, of_call(lambda: gcb.load(path).predict()))
    model = gcb.load(path)
    first, *nodes = sample_nodes(model, 22)
    model.explain(first).to_html()
    ours = of_each(lambda node: model.explain(node).to_dict(), nodes)
    report(
        "one full explanation, with every source and the flip",
        name,
        ours,
        _gnn_explainer(model, nodes),
    )
    report("edit a node's text", name, of_each(lambda n: model.explain(n, text=f"On {n}"), nodes))
    first_edit = of_call(lambda: model.add_phrase(model.concepts[0], "weather"))
    report("first phrase edit, which prepares refits", name, first_edit)
    added_concept = of_call(lambda: model.add_concept("weather"))
    report("first added concept, which prepares the vocabulary", name, added_concept)
    report("refit after an edit", name, of_each(model.remove_concept, model.concepts[:5]))
    concept, added = (
        model.concepts[0],
        ["comet tails", "rye bread", "tax law", "sea ice", "violins"],
    )
    report("add a phrase", name, of_each(lambda p: model.add_phrase(concept, p), added))
    families = [(c, phrases[0]) for c, phrases in model.phrases.items() if len(phrases) > 1][:5]
    report("strike a phrase", name, of_each(lambda pair: model.remove_phrase(*pair), families))
    report("set a gate", name, of_each(lambda c: model.set_gate(c, 0.5), model.concepts[:5]))


def _gnn_explainer(model: gcb.Model, nodes: list[str]) -> Cost:
    """On each node's 2-hop ego-net, with PyG's default 100 epochs."""
    from torch_geometric.explain import Explainer, GNNExplainer
    from torch_geometric.utils import k_hop_subgraph, to_undirected

    from benchmarks.peers.black_box import fit_gcn

    features = torch.from_numpy(model.classified.embedded.features).float()
    edges = to_undirected(torch.from_numpy(model.graph.edges.T))
    # Explaining costs the same however long the network was trained.
    network = fit_gcn(features, edges, torch.from_numpy(model.graph.labels), epochs=20).cpu()
    task = {"mode": "multiclass_classification", "task_level": "node", "return_type": "raw"}
    explainer = Explainer(network, GNNExplainer(), "model", task, "attributes", "object")

    def explain(node: str) -> None:
        rows, ego, centre, _ = k_hop_subgraph(model.graph.row(node), 2, edges, relabel_nodes=True)
        explainer(features[rows], ego, index=int(centre))

    return of_each(explain, [node for node in nodes if model.graph.degrees[model.graph.row(node)]])


def time_leakage(path: Path) -> None:
    model = gcb.load(path)
    check = LeakageCheck.of(model.classified, "default", mined=True)
    start, first, curves_done = time.perf_counter(), 0.0, 0.0
    for curves in check.run():
        now = time.perf_counter() - start
        first = first or now
        curves_done = curves_done if curves.black_box(SETTINGS[0]) else now
    report("leakage: first point", path.stem, Cost(first))
    apart = _each_point_apart(check)
    report(
        "leakage: all curves (peer: each point apart, estimated)",
        path.stem,
        Cost(curves_done),
        apart,
    )
    report("leakage: with the black-box lines", path.stem, Cost(now))


def _each_point_apart(check: LeakageCheck) -> Cost:
    """One training for each K of the real concepts, times the series, settings and seeds."""
    trial = make_trial(check.embedded.graph, SETTINGS[0], 0, train_share=check.train_share)
    embedded, counts = replace(check.embedded, graph=trial.graph), {*COUNTS, check.concepts}
    curve = of_call(lambda: [new_trainer(check.recipe, embedded, 0).train(k) for k in counts])
    series = 1 + len(Leakage.empty(check.recipe.name, check.concepts).controls)
    return Cost(curve.seconds * series * len(SETTINGS) * check.seeds)
