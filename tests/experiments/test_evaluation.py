from dataclasses import replace

import numpy as np
import pytest
import torch

from gcb import progress
from gcb.bottleneck.classified import ClassifiedGraph
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.sources import Listed
from gcb.errors import GCBError
from gcb.experiments.baselines.network import Network
from gcb.experiments.evaluation import Outcome, Result, evaluate
from gcb.experiments.methods import BaselineMethod, BottleneckMethod
from gcb.experiments.protocols import make_trial
from gcb.trainers import new_trainer
from tests.samples import TOPICS


class Linear(Network):
    def __init__(self, width, classes):
        super().__init__(width, classes)
        self.layer = torch.nn.Linear(width, classes)

    def batch(self, inputs, rows):
        return inputs.vectors(rows)

    def forward(self, batch):
        return self.layer(batch)


def test_a_result_is_the_mean_and_sample_deviation():
    result = Result.of("m", [Outcome(70, 80, ("x",), ("a",)), Outcome(74, 80, ("x", "y"), ("b",))])
    assert (result.f1, result.bacc, result.bacc_std) == (72, 80, 0)
    assert result.f1_std == pytest.approx(8**0.5)
    assert (result.notes, result.majority_classes) == (("x", "y"), (("a",), ("b",)))
    assert Result.of("m", [Outcome(70, 80, (), ())]).f1_std == 0


def test_the_default_methods_learn_the_topics(graph):
    results = evaluate(graph, seeds=2)
    assert [result.method for result in results] == ["gcb", "gcn", "mlp"]
    assert min(result.f1 for result in results) > 60


def test_gcb_is_scored_as_it_is_trained(graph, text_encoder):
    (result,) = evaluate(graph, "gcb", setting="ood:3", test_nodes="isolated", seeds=2, concepts=4)
    trial = make_trial(graph, "ood:3", 1, test_nodes="isolated")
    training, scoring = (
        EmbeddedGraph.of(g, text_encoder) for g in (trial.graph, trial.scoring_graph)
    )
    fitted = new_trainer(RECIPES["default"], training, 1).train(4).bottleneck
    predicted = ClassifiedGraph.of(fitted, scoring).predictions.classes
    rows = trial.test_rows
    assert result.f1_by_seed[1] == macro_f1(trial.graph.labels[rows], predicted[rows])
    assert result.majority_classes[1] == trial.majority_classes


def test_random_labels_score_at_chance(graph):
    shuffled = replace(graph, labels=np.random.default_rng(0).permutation(graph.labels))
    assert max(result.bacc for result in evaluate(shuffled, "gcb,mlp", seeds=3)) < 45


def test_substitutions_are_named(graph):
    paper, plain = evaluate(graph, "gcb-paper, MLP", seeds=1, balanced=False)
    assert any("LLM" in note for note in paper.notes)
    assert plain.notes == ("Its loss is not class-balanced.",)


def test_a_researchers_own_methods_join_the_comparison(graph):
    heard = []

    class Announcing(Listed):
        def propose(self, graph, seed):
            progress.note("This costs 3 requests.")
            return super().propose(graph, seed)

    class Listener(progress.Silence):
        note = heard.append

    source = Announcing([phrase for phrases in TOPICS.values() for phrase in phrases])
    methods = [BottleneckMethod("listed", source=source), BaselineMethod("linear", Linear), "mlp"]
    with progress.reporting_to(Listener()):
        listed, linear, _ = evaluate(graph, methods, seeds=1)
    assert (listed.method, linear.method) == ("listed", "linear")
    assert min(listed.f1, linear.f1) > 60
    assert any("24 phrases" in note for note in listed.notes)
    assert "This costs 3 requests." in heard


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "gcn,svm"}, "no method 'svm'.*segnn"),
        ({"methods": []}, "at least one method"),
        ({"methods": [RECIPES["paper"]]}, "BottleneckMethod"),
        ({"methods": ["mlp", BaselineMethod("mlp", Linear)]}, "Two methods"),
        ({"seeds": 0}, "seeds"),
        ({"concepts": 0}, "concepts"),
        ({"test_nodes": "alone"}, "isolated"),
    ],
)
def test_wrong_options_are_refused(graph, options, message):
    with pytest.raises(GCBError, match=message):
        evaluate(graph, **options)
