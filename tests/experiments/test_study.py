from dataclasses import replace

import pytest

from gcb import progress
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.sources import Listed
from gcb.errors import GCBError
from gcb.experiments import results, study_plan
from gcb.experiments.baselines.mlp import MLP
from gcb.experiments.cells import graph_key, method_key
from gcb.experiments.evaluation import evaluate
from gcb.experiments.methods import METHODS, BaselineMethod, BottleneckMethod, methods_of
from gcb.experiments.study import run_study
from gcb.experiments.study_plan import PARTS, runs_of

QUICK = {"parts": "regular", "methods": "mlp", "seeds": 1}


def stored(folder):
    return {path.name: path.stat().st_mtime_ns for path in (folder / "cells").iterdir()}


def test_the_plan_is_the_papers_section_4():
    runs = runs_of(PARTS, methods_of(METHODS))
    tables = [run for run in runs if run.part == run.setting.kind]
    assert len(tables) == 10 * 11
    assert {str(run.setting) for run in tables} == {
        "regular", "ood:2", "ood:3", "ood:5", "ood:10",
        "perturb:0.05", "perturb:0.1", "perturb:0.2", "perturb:0.3", "perturb:0.5",
    }  # fmt: skip
    assert {run.method.name for run in runs if run.part == "concepts"} == {"gcb", "gcb-paper"}
    kinds = {run.method.recipe.graph_encoder for run in runs if run.part == "encoders"}
    assert kinds == {"gcn", "gat", "gt", "mlp"}


def test_a_single_setting_is_a_part():
    runs = runs_of("perturb:0.3, ood:20,ood:5.0,ood:5", methods_of("mlp"))
    assert [str(run.setting) for run in runs] == ["ood:5", "ood:20", "perturb:0.3"]


def test_a_stopped_study_resumes_and_agrees_with_evaluate(graph, tmp_path):
    class StopsAfterTwo(progress.Silence):
        def advance(self, stage, done, total):
            if (stage, done) == ("Study", 2):
                raise KeyboardInterrupt

    options = {"methods": ["mlp", "gcb"], "seeds": 2, "test_nodes": "isolated"}
    with progress.reporting_to(StopsAfterTwo()), pytest.raises(KeyboardInterrupt):
        run_study([graph], tmp_path, parts="regular", **options)
    finished = stored(tmp_path)
    assert len(finished) == 2
    damaged, _ = finished.popitem()
    (tmp_path / "cells" / damaged).write_text('{"f1": ')

    study = run_study([graph], tmp_path, parts="regular", **options)
    assert finished.items() < stored(tmp_path).items()
    assert [entry.result for entry in study.entries] == evaluate(graph, **options)


def test_workers_give_the_same_results_with_a_researchers_own_network(graph, tmp_path):
    class Undropped(MLP):
        dropout = 0.0

    options = QUICK | {"methods": ["mlp", BaselineMethod("own", Undropped)], "seeds": 2}
    alone = run_study([graph], tmp_path / "alone", **options)
    assert run_study([graph], tmp_path / "together", workers=2, **options) == alone


def test_changed_options_are_measured_again(graph, tmp_path):
    changes = [{}, {"test_nodes": "isolated"}, {"balanced": False}, {"seeds": 2}]
    for count, change in enumerate(changes, 1):
        run_study([graph], tmp_path, **QUICK | change)
        assert len(stored(tmp_path)) == count


def test_a_changed_graph_or_text_encoder_has_another_key(graph, text_encoder):
    features = text_encoder.embed(graph.documents)
    graphs = [
        graph,
        replace(graph, edges=graph.edges[1:]),
        replace(graph, labels=graph.labels[::-1].copy()),
        replace(graph, texts=["changed", *graph.texts[1:]]),
        replace(graph, keywords=[("word",)] * len(graph)),
    ]
    keys = {graph_key(other, features, text_encoder) for other in graphs}
    keys.add(graph_key(graph, features, replace(text_encoder, revision="newer")))
    keys.add(graph_key(graph, -features, text_encoder))
    assert len(keys) == 7
    assert graph_key(replace(graph, name="renamed"), features, text_encoder) in keys


def test_a_changed_method_has_another_key(tmp_path):
    class Own(MLP):
        pass

    weights = tmp_path / "encoder"
    from_file = BottleneckMethod("m", replace(RECIPES["paper"], pretraining=str(weights)))
    methods = [
        BottleneckMethod("m"),
        BottleneckMethod("m", replace(RECIPES["default"], power=0.5)),
        BottleneckMethod("m", source=Listed(["olive oil"])),
        BottleneckMethod("m", source=Listed(["dark matter"])),
        BaselineMethod("m", Own),
    ]
    keys = list(map(method_key, methods))
    assert keys == list(map(method_key, methods))
    for content in (b"old", b"new"):
        weights.write_bytes(content)
        keys.append(method_key(from_file))
    Own.dropout = 0.1
    keys.append(method_key(methods[-1]))
    assert len(set(keys)) == 8


def test_a_new_revision_of_the_code_has_other_keys(monkeypatch):
    methods = [BottleneckMethod("m"), BaselineMethod("m", "mlp")]
    keys = set(map(method_key, methods))
    monkeypatch.setattr(results, "_REVISION", results._REVISION + 1)
    assert not keys & set(map(method_key, methods))


def test_each_cell_of_the_heat_map_is_that_many_concepts(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(study_plan, "_COUNTS", (2, 6))
    monkeypatch.setattr(study_plan, "_TRAIN_SHARES", (0.2,))
    study = run_study([graph], tmp_path, parts="concepts", methods="gcb,mlp", seeds=1)
    assert len(study.entries) == 4
    for entry in study.entries:
        options = {"setting": entry.setting, "concepts": entry.concepts, "seeds": 1}
        assert [entry.result] == evaluate(graph, "gcb", **options)


def test_a_method_that_refuses_is_left_out_and_graphs_keep_apart(graph, tmp_path):
    useless = BottleneckMethod("useless", source=Listed(["sport " * 11]))
    graphs = [graph, replace(graph, edges=graph.edges[:5])]
    study = run_study(graphs, tmp_path, **QUICK | {"methods": ["mlp", useless]})
    assert [entry.graph for entry in study.entries] == ["topics", "topics (2)"]
    assert all(failure.startswith("useless is left out") for failure in study.failures)
    assert len(study.failures) == 2
    with pytest.raises(GCBError, match="useless is left out"):
        run_study(graphs, tmp_path, **QUICK | {"methods": [useless]})


@pytest.mark.parametrize(
    ("change", "message"),
    [({"parts": "tables"}, "no part"), ({"parts": "concepts"}, "needs gcb"), ({"workers": 0}, "1")],
)
def test_wrong_options_are_refused_before_anything_is_written(graph, tmp_path, change, message):
    with pytest.raises(GCBError, match=message):
        run_study([graph], tmp_path / "study", **QUICK | change)
    assert not (tmp_path / "study").exists()
