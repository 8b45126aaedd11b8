"""Several labels, typed links and fact columns, through every experiment."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import gcb
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import macro_f1
from gcb.bottleneck.recipes import RECIPES
from gcb.errors import GCBError
from gcb.experiments.baselines import fit_baseline, training
from gcb.experiments.leakage import LeakageCheck, chance
from gcb.experiments.protocols import make_trial
from gcb.experiments.study import run_study
from gcb.experiments.trial_trainers import TrialTrainers
from gcb.graph.arcs import Arcs, LinkType
from gcb.graph.cells import Cells
from gcb.graph.graph import Part, strata, undirected
from gcb.trainers import new_trainer
from tests.experiments.test_baselines import blobs

NO_ENCODER = "no such encoder"  # a refusal must come before the texts are embedded


def with_sets(graph, sets):
    return replace(graph, label_sets=sets, labels=strata(sets))


def with_fact(graph):
    """A column that states the label."""
    kinds = Cells.of([f"kind {label}" for label in graph.labels])
    return replace(graph, columns={"kind": kinds}, facts=("kind",))


@pytest.fixture(scope="module")
def several(graph):
    """Every fourth node also has the other topic that its text mentions."""
    sets, rows = graph.members(np.arange(len(graph))), np.arange(0, len(graph), 4)
    sets[rows, graph.labels[rows] - 1] = True
    return with_sets(graph, sets)


@pytest.mark.parametrize("name", ["mlp", "gcn", "gat", "sage", "gt"])
def test_black_boxes_learn_sets_without_those_of_the_test_nodes(name, monkeypatch):
    monkeypatch.setattr(training, "_STEPS", 30)
    graph, features = blobs(noise=0.2)
    sets = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1]], bool)[graph.labels]
    rows, hidden = graph.labelled_rows(Part.TEST), sets.copy()
    hidden[rows] = True
    graph = with_sets(graph, sets)
    predicted = fit_baseline(name, graph, features, 0).predict(graph, features)
    assert macro_f1(sets[rows], predicted[rows]) > 90
    again = fit_baseline(name, with_sets(graph, hidden), features, 0)
    assert np.array_equal(again.predict(graph, features), predicted)


def test_a_black_box_reads_the_facts():
    graph, features = blobs(noise=50)
    rows, told = graph.labelled_rows(Part.TEST), with_fact(graph)
    blind, seeing = (
        macro_f1(graph.labels[rows], fit_baseline("mlp", g, features, 0).predict(g, features)[rows])
        for g in (graph, told)
    )
    assert blind < 60 < 90 < seeing


def test_sets_are_scored_as_sets(several):
    for result in gcb.evaluate(several, "gcb,mlp", seeds=1, setting="ood:2"):
        assert result.f1 > 65
        assert "rarest" in " ".join(result.notes)


@pytest.mark.parametrize("name", ["gcb-paper", "dir-gnn", "gib", "vgib", "segnn"])
def test_a_method_of_one_label_refuses_before_slow_work(several, name, tmp_path):
    with pytest.raises(GCBError, match="gives each node one class"):
        gcb.evaluate(several, ["mlp", name], text_encoder=NO_ENCODER)
    with pytest.raises(GCBError, match="gives each node one class"):
        run_study(several, tmp_path, parts="regular", methods=name, text_encoder=NO_ENCODER)


def test_the_papers_recipe_refuses_facts_and_the_leakage_of_sets(graph, several, text_encoder):
    with pytest.raises(GCBError, match="reads columns"):
        gcb.evaluate(with_fact(graph), "gcb-paper", text_encoder=NO_ENCODER)
    with pytest.raises(GCBError, match="gives each node one class"):
        LeakageCheck(EmbeddedGraph.of(several, text_encoder), RECIPES["paper"], 5)


def test_a_study_goes_on_without_the_methods_that_refuse(several, tmp_path):
    study = run_study(several, tmp_path, parts="regular", methods="mlp,gib", seeds=1)
    assert [entry.result.method for entry in study.entries] == ["mlp"]
    assert [each.split(":")[0] for each in study.failures] == ["gib is left out for topics"]


def test_false_links_cannot_be_told_by_their_type(graph):
    ends = np.vstack([graph.edges, graph.edges[::3, ::-1]]).astype(np.int32)
    types = LinkType("cites", True), LinkType("answers", True)
    arcs = Arcs(ends, (np.arange(len(ends)) >= len(graph.edges)).astype(np.int16), types)
    typed = replace(graph, arcs=arcs)
    true, noisy = (make_trial(typed, each, 0).graph for each in ("regular", "perturb:0.5"))
    assert np.array_equal(noisy.edges, make_trial(graph, "perturb:0.5", 0).graph.edges)
    assert np.array_equal(undirected(noisy.arcs.ends), noisy.edges)
    assert noisy.arcs.types == types
    assert Counter(noisy.arcs.of_type) == Counter(true.arcs.of_type)


def test_no_blind_guess_of_sets_beats_chance():
    random = np.random.default_rng(0)
    sets = random.random((3000, 4)) < [0.5, 0.2, 0.05, 0]
    for rate in (0.1, 0.5, 0.9, sets.mean(axis=0)):
        assert macro_f1(sets, random.random(sets.shape) < rate) < chance(sets, 4) < 40


def test_leakage_of_sets_gives_every_series_the_same_facts(several):
    model = gcb.train(with_fact(several), concepts=9)
    curves = model.leakage(seeds=1)
    assert (curves.facts, curves.concepts) == (3, 6)
    assert "same 3 facts" in " ".join(curves.notes)
    guessing = curves.at("regular", "chance").f1
    assert curves.at("regular", "numbers", 5).f1 > guessing  # the facts alone
    assert curves.at("regular", "model", 6).f1 > guessing
    assert curves.black_box("regular").f1 > guessing
    assert all(each.score.f1 > guessing for each in model.black_boxes())


def test_shared_work_gives_what_each_trial_would_find(model):
    embedded, recipe = model.classified.embedded, model.bottleneck.recipe
    trainers, graph = TrialTrainers(embedded, recipe), make_trial(model.graph, "ood:5", 1).graph
    alone, sharing = new_trainer(recipe, trainers.embedded_as(graph), 1), trainers.new(graph, 1)
    quick = trainers.refitted(model.classified, sharing).predictions
    assert np.array_equal(quick.classes, alone.fit(model.bottleneck.concepts).predictions.classes)
    trainers.lend_phrases(sharing)
    assert set(sharing.vocabulary.position_of) == set(alone.vocabulary.position_of)

    other_test_nodes = make_trial(replace(model.graph, split=None), "regular", 1).graph
    trainers.lend_phrases(apart := trainers.new(other_test_nodes, 1))
    assert "vocabulary" not in vars(apart)
