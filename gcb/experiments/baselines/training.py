"""The training loop that every baseline shares."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from gcb import progress
from gcb.arrays import Answers, Floats, Halves
from gcb.concepts.concept import Concept
from gcb.concepts.facts import fact_matrix
from gcb.errors import GraphError
from gcb.experiments.baselines.inputs import Inputs, Scaling
from gcb.experiments.baselines.network import Network, Targets
from gcb.graph.graph import Graph, Part, Rows
from gcb.graph.splits import training_view, visible_rows
from gcb.text.device import best_device
from gcb.training.examples import Examples
from gcb.training.facts import offered_facts
from gcb.training.thresholds import best_cuts, rescaling

_BATCH = 1024
_MOST_VALIDATION = 2048
_MOST_FOR_SCALING = 20_000
_STEPS = 400
_STEPS_WITHOUT_VALIDATION = 100
_STEPS_PER_CHECK = 5
_PATIENCE = 8  # checks without a better validation loss


@dataclass(frozen=True, eq=False)
class FittedBaseline:
    """A trained network, with the scaling of its inputs."""

    network: Network[Any]
    scaling: Scaling
    device: torch.device
    seed: int
    facts: tuple[Concept, ...] = ()
    thresholds: Floats | None = None  # (classes,) logits, where a node may have several labels

    def inputs(self, graph: Graph, features: Halves) -> Inputs:
        """What the network reads of a graph with (nodes, width) features."""
        return Inputs(
            graph,
            torch.from_numpy(features),
            self.scaling,
            self.device,
            np.random.default_rng(self.seed),
            fact_matrix(self.facts, graph) if self.facts else None,
        )

    def logits(self, graph: Graph, features: Halves) -> Floats:
        """(nodes, classes), for the classes of the graph that was trained on."""
        with torch.no_grad():
            return self.network.all_logits(self.inputs(graph, features)).cpu().numpy()

    def predict(self, graph: Graph, features: Halves) -> Answers:
        """Each row's class, or its set of classes."""
        logits = self.logits(graph, features)
        answers: Answers = (
            logits.argmax(axis=1) if self.thresholds is None else logits > self.thresholds
        )
        return answers


def train(
    build: type[Network[Any]],
    graph: Graph,
    features: Halves,
    seed: int,
    *,
    balanced: bool,
    facts: Sequence[Concept] | None = None,
) -> FittedBaseline:
    """Adam, keeping the weights with the lowest validation loss, balanced as the training loss."""
    view, features = training_view(graph), features[visible_rows(graph)]
    rows = view.labelled_rows(Part.TRAIN)
    if not len(rows):
        raise GraphError(f"{graph.name} has no labelled training nodes; split it first.")
    scaling, device = (
        Scaling.of(torch.from_numpy(features[:: -(-len(view) // _MOST_FOR_SCALING)])),
        best_device(),
    )
    facts = tuple(offered_facts(view) if facts is None else facts)
    with torch.random.fork_rng(devices=[device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        network = build(features.shape[1] + len(facts), len(view.classes)).to(device)
        fitted = FittedBaseline(network, scaling, device, seed, facts)
        inputs = fitted.inputs(view, features)
        network.start(inputs, rows)
        _optimise(network, inputs, balanced)
    network.eval()
    if view.label_sets is None:
        return fitted
    thresholds = _thresholds(fitted.logits(view, features), Examples.of(view, seed))
    return replace(fitted, thresholds=thresholds)


def _thresholds(logits: Floats, examples: Examples) -> Floats:
    """As the default recipe sets its own: calibrated on validation nodes, then cut for macro-F1."""
    logits, (judged, labels) = logits[examples.rows], examples.judges
    slopes, shifts = rescaling(logits[judged], labels.astype(bool))
    return (best_cuts(logits * slopes + shifts) - shifts) / slopes


def _optimise(network: Network[Any], inputs: Inputs, balanced: bool) -> None:
    rows, held_out = map(inputs.graph.labelled_rows, (Part.TRAIN, Part.VALIDATION))
    training = _Sampler(inputs, rows, balanced)
    checks = None
    if len(held_out):
        held_out, targets = _Sampler(inputs, held_out, balanced).draw(_MOST_VALIDATION)
        checks = network.batch(inputs, held_out), targets
    optimiser = torch.optim.Adam(
        network.parameters(), network.learning_rate, weight_decay=network.weight_decay, fused=True
    )
    best_loss, best_step, best_weights = np.inf, 0, None
    steps = _STEPS if checks else _STEPS_WITHOUT_VALIDATION
    with progress.stage(f"Training the {type(network).__name__}", steps) as advance:
        for step in range(1, steps + 1):
            rows, targets = training.draw(_BATCH)
            optimiser.zero_grad()
            network.train().loss(network.batch(inputs, rows), targets).backward()
            optimiser.step()
            advance(1)
            if checks and step % _STEPS_PER_CHECK == 0:
                with torch.no_grad():
                    loss = float(checks[1].cross_entropy(network.eval()(checks[0])))
                if loss < best_loss:
                    best_loss, best_step = loss, step
                    best_weights = copy.deepcopy(network.state_dict())
                if step - best_step >= _PATIENCE * _STEPS_PER_CHECK:
                    break
    if best_weights is not None:
        network.load_state_dict(best_weights)


class _Sampler:
    """All the rows with their weights or, if they are too many, a sample drawn by weight."""

    def __init__(self, inputs: Inputs, rows: Rows, balanced: bool) -> None:
        graph, sizes = inputs.graph, inputs.graph.class_sizes(rows).clip(min=1)
        self._inputs, self._rows = inputs, rows
        self._weights, self._boosts = np.ones(len(rows)), None
        if balanced and graph.label_sets is None:
            self._weights /= sizes[graph.labels[rows]]
        elif balanced:
            self._boosts = inputs.tensor((sizes.mean() / sizes).astype(np.float32))

    def draw(self, most: int) -> tuple[Rows, Targets]:
        inputs, rows, weights = self._inputs, self._rows, self._weights
        if len(rows) > most:
            drawn = inputs.random.choice(rows, most, p=weights / weights.sum())
            rows, times = np.unique(drawn, return_counts=True)
            weights = times / most
        shares = inputs.tensor((weights / weights.sum()).astype(np.float32))
        unasked = inputs.graph.unasked
        asked = None if unasked is None else inputs.tensor(~unasked[rows]).float()
        return rows, Targets(inputs.tensor(inputs.graph.answers(rows)), shares, self._boosts, asked)
