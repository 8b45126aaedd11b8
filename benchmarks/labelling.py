"""Labelling against its peers, with simulated answers: python -m benchmarks.labelling"""

import os
from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold

import gcb
from benchmarks.timing import DATA, HEADER, of_call, report
from gcb import progress
from gcb.arrays import Floats
from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.metrics import macro_f1
from gcb.graph.graph import UNLABELLED, Graph, Part, Rows
from gcb.graph.splits import hold_out
from gcb.text.choice import text_encoder_for
from gcb.training.labelling.audit import Audit

GRAPHS = ("cora", "citeseer", "debian", "wikispeedia", "goodreads", "banking77", "arxiv_cs")
PARTS = ("accuracy", "timing")
COLUMNS = (
    "no labels", "nearest name", "queue, 10 a class", "least margin, 10", "least margin, 20",
    "flips found", "by a probe",
)  # fmt: skip
_BATCH = 2  # labels a class between refits, for GCB and its peer alike
_STRENGTHS = (3, 10, 100)  # of the peers' regressions; each peer is scored with its best
_FLIPPED, _MOST_AUDITED = 0.1, 10_000
_DEBIAN_SECTIONS = (
    "games", "net", "text", "sound", "admin", "science", "devel", "graphics", "mail", "web",
    "math", "editors", "lisp",
)  # fmt: skip


def graph_named(name: str) -> Graph:
    """Debian stands for its 13 largest sections that are topics."""
    if name != "debian":
        return gcb.read_graph(DATA / name if (DATA / name).is_dir() else name)
    graph = gcb.read_graph(DATA / name, columns=gcb.Columns(label="section"))
    known = {section: at for at, section in enumerate(_DEBIAN_SECTIONS)}
    labels = np.array([known.get(graph.label(row) or "", UNLABELLED) for row in range(len(graph))])
    graph = replace(graph, labels=labels, classes=_DEBIAN_SECTIONS)
    return graph.subgraph(np.flatnonzero(labels != UNLABELLED))


class Sitting:
    """A fifth of the nodes are test nodes. The others' labels are known only when asked for."""

    def __init__(self, graph: Graph, seed: int) -> None:
        self.truth, self.seed = graph, seed
        self.is_test = np.asarray(hold_out(graph, seed).split) == Part.TEST
        self.blank = replace(
            graph,
            labels=np.where(self.is_test, graph.labels, UNLABELLED),
            split=np.where(self.is_test, Part.TEST, Part.UNUSED).astype(np.int8),
        )
        self.embedded = EmbeddedGraph.of(graph, text_encoder_for(graph, None))
        self.vectors = self.embedded.features.astype(np.float32)
        self.batch = _BATCH * len(graph.classes)

    def figures(self) -> Iterator[float]:
        """In the order of `COLUMNS`."""
        model = self.from_names()
        yield self._f1(model.classified.predictions.classes[self.is_test])
        yield self._f1(self._nearest_names())
        for _ in range(10 // _BATCH):
            model = model.with_labels(self.answers(model))
        yield self._f1(model.classified.predictions.classes[self.is_test])
        yield from self._least_margin()
        yield from self._flips_found()

    def from_names(self) -> gcb.Model:
        return gcb.train(self.blank, classes=self.truth.classes, seed=self.seed)

    def answers(self, model: gcb.Model) -> dict[str, str | None]:
        unknown = [self.truth.ids[row] for row in np.flatnonzero(self.truth.labels == UNLABELLED)]
        asked = model.to_label(self.batch, skip=unknown)
        return {node: self.truth.label(self.truth.row(node)) for node in asked}

    def _f1(self, predicted: Rows) -> float:
        return macro_f1(self.truth.labels[self.is_test], predicted)

    def _nearest_names(self) -> Rows:
        names = [name.replace("_", " ") for name in self.truth.classes]
        vectors = self.embedded.text_encoder.embed_typed(names).astype(np.float32)
        nearest: Rows = (self.vectors[self.is_test] @ vectors.T).argmax(axis=1)
        return nearest

    def _least_margin(self) -> Iterator[float]:
        """At 10 and at 20 labels a class, from a random first batch."""
        vectors, labels = self.vectors, self.truth.labels
        pool = np.flatnonzero(~self.is_test & (labels != UNLABELLED))
        asked = np.random.default_rng(self.seed).choice(pool, self.batch, replace=False)
        for each in range(_BATCH, 21, _BATCH):
            if each % 10 == 0:
                fits = (
                    _regression(c, "balanced", vectors[asked], labels[asked]) for c in _STRENGTHS
                )
                yield max(self._f1(fit.predict(vectors[self.is_test])) for fit in fits)
            pool = np.setdiff1d(pool, asked)
            fitted = _regression(10, "balanced", vectors[asked], labels[asked])
            second, first = np.sort(fitted.predict_proba(vectors[pool]))[:, -2:].T
            asked = np.append(asked, pool[np.argsort(first - second)[: self.batch]])

    def _flips_found(self) -> Iterator[float]:
        """The percentage of flipped labels among as many suspects: by the audit, and by a probe."""
        graph, random = self.truth, np.random.default_rng(self.seed)
        classes = len(graph.classes)
        rows = random.permutation(np.flatnonzero(graph.labels != UNLABELLED))[:_MOST_AUDITED]
        flipped, labels = rows[: int(_FLIPPED * len(rows))], np.full(len(graph), UNLABELLED)
        labels[rows] = graph.labels[rows]
        labels[flipped] = (labels[flipped] + random.integers(1, classes, len(flipped))) % classes
        # The audit reads no model, so this is what `suspects` ranks after `all_labels`.
        noisy = replace(graph, labels=labels, split=np.full(len(graph), Part.TRAIN, np.int8))
        audit = Audit.of(replace(self.embedded, graph=noisy), self.seed)

        def found(suspects: Rows) -> float:
            return 100 * float(np.isin(suspects[: len(flipped)], flipped).mean())

        def probed(strength: float) -> Rows:
            chances = np.zeros((len(graph), classes))
            for fit, held in KFold(5, shuffle=True, random_state=self.seed).split(rows):
                probe = _regression(strength, None, self.vectors[rows[fit]], labels[rows[fit]])
                held_out = rows[held]
                chances[np.ix_(held_out, probe.classes_)] = probe.predict_proba(
                    self.vectors[held_out]
                )
            return rows[np.argsort(chances[rows, labels[rows]])]

        yield found(audit.rows[audit.doubted(len(flipped))])
        yield max(found(probed(strength)) for strength in (1, 3))


def _regression(strength: float, weights: str | None, vectors: Floats, labels: Rows) -> Any:
    return LogisticRegression(C=strength, class_weight=weights, max_iter=300).fit(vectors, labels)


def accuracy(names: list[str], seeds: list[int]) -> None:
    def show(name: str, figures: Any) -> None:
        print(f"| {name} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)

    print(f"| graph | {' | '.join(COLUMNS)} |\n{'|---' * (len(COLUMNS) + 1)}|")
    rows = []
    for name in names:
        graph = graph_named(name)
        runs = [list(Sitting(graph, seed).figures()) for seed in seeds]
        rows.append(list(map(fmean, zip(*runs, strict=True))))
        show(name, rows[-1])
    show("mean", map(fmean, zip(*rows, strict=True)))


def timing(names: list[str], sizes: list[int], home: Path) -> None:
    """The peers are training again with a warm cache, and a concept switch on the same server."""
    from benchmarks.browsing import time_labelling
    from benchmarks.serving import chromium
    from benchmarks.synthetic import write_synthetic

    def compare(name: str, graph: Graph) -> None:
        sitting = Sitting(graph, 0)
        model = sitting.from_names()
        answers = sitting.answers(model)
        refit = of_call(lambda: model.with_labels(answers))
        report("`with_labels`", name, refit, of_call(sitting.from_names))
        model.save(home / f"{name}.gcb")
        with chromium() as browser:
            time_labelling(browser, home / f"{name}.gcb")

    print(HEADER)
    for name in names:
        compare(Path(name).name, graph_named(name))
    for size in sizes:
        compare(str(size), gcb.read_graph(write_synthetic(size, home / str(size))))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default accuracy")
    parser.add_argument("--graphs", nargs="*", default=GRAPHS, help="names, or folders")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--sizes", nargs="*", type=int, default=[100_000], help="for timing")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with progress.reporting_to(progress.Silence()):
        if "accuracy" in (options.parts or ["accuracy"]):
            accuracy(options.graphs, options.seeds)
        if "timing" in options.parts:
            with TemporaryDirectory() as scratch:
                os.environ["GCB_HOME"] = scratch
                timing(options.graphs, options.sizes, Path(scratch))


if __name__ == "__main__":
    main()
