"""Which runs make up each part of the paper's section 4."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from gcb.bottleneck.recipes import PaperRecipe
from gcb.experiments.methods import BottleneckMethod, Method
from gcb.experiments.protocols import TRAIN_SHARE, ExperimentError, Setting

_TABLES = {
    "regular": [Setting()],
    "ood": [Setting("ood", gamma) for gamma in (2, 3, 5, 10)],
    "perturb": [Setting("perturb", rho) for rho in (0.05, 0.1, 0.2, 0.3, 0.5)],
}
_FIGURES = ("concepts", "encoders")
PARTS = (*_TABLES, *_FIGURES)

_SHIFTED, _PERTURBED = Setting("ood", 5), Setting("perturb", 0.3)
_COUNTS = (5, 10, 20, 30, 50, 100)
_TRAIN_SHARES = (0.05, 0.1, 0.2, 0.3)
_ENCODERS = ("gcn", "gat", "gt", "mlp")


@dataclass(frozen=True, eq=False)
class Run:
    """One entry of a table or figure; it has a cell for each graph and seed."""

    part: str
    method: Method
    setting: Setting
    train_share: float = TRAIN_SHARE
    concepts: int | None = None  # None: the recipe's own number


def runs_of(parts: str | Sequence[str], methods: Sequence[Method]) -> list[Run]:
    """Parts may be joined by commas. A setting such as "ood:5" is a part of one table."""
    names = parts.split(",") if isinstance(parts, str) else parts
    wanted = {name.strip().lower() for name in names} - {""}
    settings = {setting for name in wanted - set(_FIGURES) for setting in _settings(name)}
    ordered = sorted(settings, key=lambda setting: (PARTS.index(setting.kind), setting.strength))
    runs = [Run(setting.kind, method, setting) for setting in ordered for method in methods]
    runs += [run for part in _FIGURES if part in wanted for run in _figure_runs(part, methods)]
    if not runs:
        raise ExperimentError(
            f"There is nothing to run: choose parts from {', '.join(PARTS)}; 'concepts' needs gcb "
            "or gcb-paper among the methods."
        )
    return runs


def _settings(part: str) -> list[Setting]:
    if part.partition(":")[0] not in _TABLES:
        raise ExperimentError(f"There is no part {part!r}; choose from {', '.join(PARTS)}.")
    return _TABLES.get(part) or [Setting.parse(part)]


def _figure_runs(part: str, methods: Sequence[Method]) -> Iterator[Run]:
    if part == "concepts":
        yield from (
            Run(part, method, setting, share, count)
            for method in methods
            if isinstance(method, BottleneckMethod)
            for setting in (Setting(), _SHIFTED)
            for count in _COUNTS
            for share in _TRAIN_SHARES
        )
    else:
        for kind in _ENCODERS:
            recipe = PaperRecipe(graph_encoder=kind)
            method = BottleneckMethod(f"{kind} encoder", recipe)
            yield from (Run(part, method, setting) for setting in (Setting(), _SHIFTED, _PERTURBED))
