"""A study's results as tables, and those as CSV or LaTeX."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from gcb.experiments.evaluation import Result
from gcb.experiments.protocols import Setting
from gcb.experiments.study import Entry, Study

_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "γ": r"$\gamma$", "ρ": r"$\rho$", "±": r"$\pm$",
}  # fmt: skip


@dataclass(frozen=True)
class Cell:
    mean: float
    deviation: float | None  # None for a single seed
    best: bool  # in its column

    def __str__(self) -> str:
        spread = "" if self.deviation is None else f" ± {self.deviation:.1f}"
        return f"{self.mean:.1f}{spread}"


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: dict[str, list[Cell | None]]
    notes: list[str]

    @property
    def span(self) -> tuple[float, float]:
        """At least 5 points wide, so that a heat map does not make a pattern of noise."""
        means = [cell.mean for cells in self.rows.values() for cell in cells if cell is not None]
        return min(*means, max(means) - 5), max(means)


def distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def setting_title(setting: Setting) -> str:
    return {
        "regular": "Regular split",
        "ood": f"Label shift, γ = {setting.strength:g}",
        "perturb": f"Perturbed training edges, ρ = {setting.strength:g}",
    }[setting.kind]


def protocol_sentence(study: Study) -> str:
    seeds = "one seed" if study.seeds == 1 else f"mean ± deviation over {study.seeds} seeds"
    return f"Percent, {seeds}, test nodes {study.test_nodes}."


def grouped(entries: Iterable[Entry], title: Callable[[Entry], str]) -> dict[str, list[Entry]]:
    groups: dict[str, list[Entry]] = {}
    for entry in entries:
        groups.setdefault(title(entry), []).append(entry)
    return groups


def method_tables(study: Study) -> list[Table]:
    """The paper's tables 1, 2 and 4 to 11: one for each setting."""
    entries = (entry for entry in study.entries if entry.part == entry.setting.kind)
    groups = grouped(entries, lambda entry: setting_title(entry.setting))
    return [_comparison(title, group) for title, group in groups.items()]


def encoder_tables(study: Study) -> list[Table]:
    """The paper's figure 4."""
    entries = (entry for entry in study.entries if entry.part == "encoders")
    groups = grouped(entries, lambda entry: setting_title(entry.setting))
    return [_comparison(f"Encoders in the paper's recipe. {t}", g) for t, g in groups.items()]


def concept_tables(study: Study) -> list[Table]:
    """The paper's figure 2: macro-F1 by number of concepts and share of training nodes."""
    groups = grouped(
        (entry for entry in study.entries if entry.part == "concepts"),
        lambda entry: (
            f"F1 of {entry.result.method} on {entry.graph}. {setting_title(entry.setting)}"
        ),
    )
    tables = []
    for title, group in groups.items():
        scores = {
            (f"K = {entry.concepts}", f"{entry.train_share:.0%} training"): _f1(entry.result)
            for entry in group
        }
        tables.append(_table(title, scores, group))
    return tables


def results_frame(study: Study) -> pd.DataFrame:
    """A row for each entry of every table."""
    return pd.DataFrame(
        _place(study, entry)
        | {"seeds": study.seeds}
        | {name: getattr(entry.result, name) for name in ("f1", "f1_std", "bacc", "bacc_std")}
        | {"notes": " ".join(entry.result.notes)}
        for entry in study.entries
    ).round(3)


def seeds_frame(study: Study) -> pd.DataFrame:
    """A row for each seed of each entry. Methods share splits, so they compare in pairs."""
    return pd.DataFrame(
        _place(study, entry)
        | {"seed": seed, "f1": entry.result.f1_by_seed[seed]}
        | {"bacc": entry.result.bacc_by_seed[seed], "majority_classes": "; ".join(majority)}
        for entry in study.entries
        for seed, majority in enumerate(entry.result.majority_classes)
    ).round(3)


def latex(study: Study) -> str:
    tables = method_tables(study) + concept_tables(study) + encoder_tables(study)
    parts = (_latex_table(table, protocol_sentence(study)) for table in tables)
    return "\n".join(["% Needs \\usepackage{booktabs}.", *parts])


def _place(study: Study, entry: Entry) -> dict[str, object]:
    return {
        "part": entry.part,
        "graph": entry.graph,
        "setting": str(entry.setting),
        "test_nodes": study.test_nodes,
        "train_share": entry.train_share,
        "concepts": str(entry.concepts or ""),
        "method": entry.result.method,
    }


def _f1(result: Result) -> tuple[float, float]:
    return result.f1, result.f1_std


def _comparison(title: str, entries: Sequence[Entry]) -> Table:
    scores = {}
    for entry in entries:
        result = entry.result
        scores[result.method, f"{entry.graph} F1"] = _f1(result)
        scores[result.method, f"{entry.graph} BACC"] = result.bacc, result.bacc_std
    return _table(title, scores, entries)


def _table(
    title: str, scores: dict[tuple[str, str], tuple[float, float]], entries: Sequence[Entry]
) -> Table:
    columns = distinct(column for _, column in scores)
    rows: dict[str, list[Cell | None]] = {row: [None] * len(columns) for row, _ in scores}
    for (row, column), (mean, deviation) in scores.items():
        best = max(other[0] for (_, beside), other in scores.items() if beside == column)
        spread = deviation if len(entries[0].result.f1_by_seed) > 1 else None
        rows[row][columns.index(column)] = Cell(mean, spread, round(mean, 1) == round(best, 1))
    return Table(title, columns, rows, _notes(entries))


def _notes(entries: Sequence[Entry]) -> list[str]:
    """Each note once, after its methods and, unless it holds on all of them, its graphs."""
    everywhere, sentences = distinct(entry.graph for entry in entries), []
    for note in distinct(note for entry in entries for note in entry.result.notes):
        about = [entry for entry in entries if note in entry.result.notes]
        graphs = distinct(entry.graph for entry in about)
        where = "" if graphs == everywhere else f" on {', '.join(graphs)}"
        sentences.append(f"{', '.join(distinct(e.result.method for e in about))}{where}: {note}")
    return sentences


def _escaped(text: str) -> str:
    return " ".join(text.split()).translate(str.maketrans(_LATEX))


def _latex_table(table: Table, protocol: str) -> str:
    def shown(cell: Cell | None) -> str:
        if cell is None:
            return "--"
        return rf"\textbf{{{_escaped(str(cell))}}}" if cell.best else _escaped(str(cell))

    caption = _escaped(" ".join([f"{table.title}.", protocol, *table.notes]))
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{l{'r' * len(table.columns)}}}",
        r"\toprule",
        " & ".join(["", *map(_escaped, table.columns)]) + r" \\",
        r"\midrule",
        *(" & ".join([_escaped(row), *map(shown, c)]) + r" \\" for row, c in table.rows.items()),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
