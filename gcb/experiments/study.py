"""The paper's section 4 on any graphs. Each finished cell is kept, so a stopped study resumes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import joblib

from gcb import progress
from gcb.arrays import Halves
from gcb.errors import GCBError
from gcb.experiments.cells import Cells, graph_key, key_of, method_key
from gcb.experiments.evaluation import Result, measure, require_positive
from gcb.experiments.methods import METHODS, Method, may_skim, methods_of
from gcb.experiments.protocols import ExperimentError, Setting, TestNodes, Trial, make_trial
from gcb.experiments.study_plan import PARTS, Run, runs_of
from gcb.graph.checks import require_trainable
from gcb.graph.graph import Graph
from gcb.text.choice import text_encoder_for
from gcb.text.encoder import TextEncoder


@dataclass(frozen=True)
class Entry:
    """One cell of a study's tables, over all seeds."""

    part: str
    graph: str
    setting: Setting
    train_share: float
    concepts: int | None  # None outside the "concepts" part
    result: Result


@dataclass(frozen=True)
class Study:
    """All that one run of `gcb study` asked for and found."""

    entries: tuple[Entry, ...]
    seeds: int
    test_nodes: TestNodes
    text_encoders: dict[str, str]  # by graph
    failures: tuple[str, ...]  # why entries are missing; none is averaged over fewer seeds


def run_study(
    graphs: Graph | Sequence[Graph],
    folder: str | Path,
    *,
    parts: str | Sequence[str] = PARTS,
    methods: str | Sequence[str | Method] = METHODS,
    seeds: int = 5,
    test_nodes: TestNodes = "attached",
    balanced: bool = True,
    workers: int = 1,
    text_encoder: TextEncoder | str | None = None,
) -> Study:
    """Measure the cells that `folder` lacks. `gcb.views.study_files` writes the outputs."""
    graphs = [graphs] if isinstance(graphs, Graph) else graphs
    runs = runs_of(parts, methods_of(methods, balanced=balanced))
    require_positive(seeds=seeds, workers=workers, graphs=len(graphs))
    for graph in graphs:
        require_trainable(graph)
        make_trial(graph, Setting(), 0, test_nodes=test_nodes)  # refuses before the slow part
    named = dict(zip(_distinct_names(graphs), graphs, strict=True))
    refusals = _refusals(named, runs)
    suited = {name: [run for run in runs if (name, run) not in refusals] for name in named}
    refused = tuple(dict.fromkeys(refusals.values()))
    if not any(suited.values()):
        raise ExperimentError(f"No part of the study could be run. {refused[0]}")
    for refusal in refused:
        progress.note(refusal)
    try:
        cells = Cells(Path(folder) / "cells")
    except OSError as error:
        raise ExperimentError(
            f"The study cannot be kept in {folder} ({error.strerror}); name another folder."
        ) from error

    skim = may_skim([run.method for run in runs])
    subjects = [
        _Subject.of(name, graph, text_encoder_for(graph, text_encoder, skim=skim), test_nodes)
        for name, graph in named.items()
        if suited[name]
    ]
    keys = _cell_keys(subjects, runs, seeds)
    keys = {(each, run): of for (each, run), of in keys.items() if run in suited[each.name]}
    failures = (*_measure_missing(keys, cells, workers), *refused)
    entries = []
    for (subject, run), of_seeds in keys.items():
        outcomes = [outcome for outcome in map(cells.read, of_seeds) if outcome is not None]
        if len(outcomes) == seeds:
            result = Result.of(run.method.name, outcomes)
            place = run.part, subject.name, run.setting, run.train_share, run.concepts
            entries.append(Entry(*place, result))
    if not entries:
        raise ExperimentError(f"No part of the study could be run. {failures[0]}")
    encoders = {subject.name: subject.text_encoder.title for subject in subjects}
    return Study(tuple(entries), seeds, test_nodes, encoders, failures)


@dataclass(frozen=True, eq=False)
class _Subject:
    name: str
    graph: Graph
    text_encoder: TextEncoder
    features: Halves
    test_nodes: TestNodes

    @classmethod
    def of(cls, name: str, graph: Graph, encoder: TextEncoder, test_nodes: TestNodes) -> "_Subject":
        return cls(name, graph, encoder, encoder.embed(graph.documents), test_nodes)


_Keys = dict[tuple[_Subject, Run], list[str]]  # a cell's key for each seed
_Split = tuple[int, _Subject, Setting, float]  # seed, ..., training share
_Wanted = dict[str, Run]  # by key: the cells of one method on one split, which differ only in K


def _distinct_names(graphs: Sequence[Graph]) -> list[str]:
    names: list[str] = []
    for number, graph in enumerate(graphs, 1):
        names.append(f"{graph.name} ({number})" if graph.name in names else graph.name)
    return names


def _refusals(graphs: dict[str, Graph], runs: Sequence[Run]) -> dict[tuple[str, Run], str]:
    """Why a run is left out for a graph, where that is known before any slow work."""
    refusals = {}
    for (name, graph), run in product(graphs.items(), runs):
        try:
            run.method.require_suited(graph)
        except GCBError as error:
            refusals[name, run] = _left_out(run.method.name, name, error)
    return refusals


def _left_out(what: object, graph: str, error: GCBError) -> str:
    return f"{what} is left out for {graph}: {error}"


def _cell_keys(subjects: Sequence[_Subject], runs: Sequence[Run], seeds: int) -> _Keys:
    methods = {id(run.method): run.method for run in runs}
    of_method = {identity: method_key(method) for identity, method in methods.items()}
    keys: _Keys = {}
    for subject in subjects:
        data = graph_key(subject.graph, subject.features, subject.text_encoder), subject.test_nodes
        for run in runs:
            how = of_method[id(run.method)], str(run.setting), run.train_share, run.concepts
            keys[subject, run] = [key_of(data, how, seed) for seed in range(seeds)]
    return keys


def _measure_missing(keys: _Keys, cells: Cells, workers: int) -> tuple[str, ...]:
    distinct: dict[str, tuple[int, _Subject, Run]] = {}
    for (subject, run), of_seeds in keys.items():
        for seed, key in enumerate(of_seeds):
            distinct.setdefault(key, (seed, subject, run))
    missing = [key for key in distinct if cells.read(key) is None]
    if kept := len(distinct) - len(missing):
        progress.note(f"{kept:,} of the study's {len(distinct):,} cells are already finished.")

    # Seed by seed, so that the first cells cost what the rest will and the time left is right.
    splits: dict[_Split, dict[int, _Wanted]] = defaultdict(lambda: defaultdict(dict))
    for key in sorted(missing, key=lambda key: distinct[key][0]):
        seed, subject, run = distinct[key]
        splits[seed, subject, run.setting, run.train_share][id(run.method)][key] = run

    def jobs() -> Iterator[object]:
        for split, of_methods in splits.items():
            trial = _trial(*split)
            for wanted in of_methods.values():
                yield joblib.delayed(_finish)(split[1], trial, split[0], wanted, cells)

    failures = set()
    with progress.stage("Study", sum(map(len, splits.values()))) as advance:
        pool = joblib.Parallel(
            workers, return_as="generator_unordered", batch_size=1, max_nbytes=None
        )
        for failure in pool(jobs()):
            if failure is not None and failure not in failures:
                failures.add(failure)
                progress.note(failure)
            advance(1)
    return tuple(sorted(failures))


def _trial(seed: int, subject: _Subject, setting: Setting, train_share: float) -> Trial | GCBError:
    try:
        graph, test_nodes = subject.graph, subject.test_nodes
        return make_trial(graph, setting, seed, test_nodes=test_nodes, train_share=train_share)
    except GCBError as error:
        return error


def _finish(
    subject: _Subject, trial: Trial | GCBError, seed: int, wanted: _Wanted, cells: Cells
) -> str | None:
    """Measure and keep the cells, or say why not: one method's refusal must not end the study."""
    run, counts = next(iter(wanted.values())), [run.concepts for run in wanted.values()]
    if isinstance(trial, GCBError):
        return _left_out(run.setting, subject.name, trial)
    try:
        outcomes = measure(run.method, trial, subject.features, subject.text_encoder, seed, counts)
    except GCBError as error:
        return _left_out(run.method.name, subject.name, error)
    for key, outcome in zip(wanted, outcomes, strict=True):
        cells.write(key, outcome)
    return None
