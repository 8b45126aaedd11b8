"""The result of a leakage check: F1 against K for real concepts and for controls."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from functools import cached_property
from statistics import fmean, pstdev
from typing import Any, Literal

from gcb.bottleneck.metrics import ENOUGH_NODES

Series = Literal["gcb", "numbers", "unrelated", "words", "phrases", "model", "gcn", "mlp", "chance"]
CONTROL_NAMES: dict[Series, str] = {
    "phrases": "families of random phrases from the same texts",
    "words": "families of random words from the same texts",
    "unrelated": "unrelated phrases",
    "numbers": "random numbers",
}
_COSINE_CONTROLS: tuple[Series, ...] = ("numbers", "unrelated")
_QUOTED_CONTROLS: tuple[Series, ...] = ("numbers", "words", "phrases")
SEEDS = 3
_SLIGHT = 0.05  # of the lead over guessing; about what another seed changes
SETTINGS = ("regular", "ood:5")


@dataclass(frozen=True)
class Point:
    """Test macro-F1, in percent, of one seed."""

    setting: str
    series: Series
    concepts: int  # 0 for a black box or chance
    seed: int
    f1: float


@dataclass(frozen=True)
class Mean:
    """Of the points of all seeds."""

    setting: str
    series: Series
    concepts: int
    f1: float
    f1_std: float
    seeds: int


@dataclass(frozen=True)
class Leakage:
    """The points so far; all of them once `complete`."""

    recipe: str
    concepts: int  # the K that the summary speaks of
    seeds: int
    points: tuple[Point, ...] = ()
    unrelated_fields: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    test_nodes: int = 0
    complete: bool = False
    controls: tuple[Series, ...] = _COSINE_CONTROLS
    facts: int = 0  # concepts that read a column; every series has them, beside its K

    @classmethod
    def empty(cls, recipe: str, concepts: int, seeds: int = SEEDS) -> "Leakage":
        """Before the first point, with the controls of that recipe."""
        controls = _COSINE_CONTROLS if recipe == "paper" else _QUOTED_CONTROLS
        return cls(recipe, concepts, seeds, controls=controls)

    @cached_property
    def means(self) -> list[Mean]:
        """One for each setting, series and K."""
        groups = defaultdict(list)
        for point in self.points:
            groups[point.setting, point.series, point.concepts].append(point.f1)
        return [
            Mean(*key, fmean(values), pstdev(values), len(values))
            for key, values in sorted(groups.items())
        ]

    def curve(self, setting: str, series: Series) -> list[Mean]:
        """By rising K."""
        return [mean for mean in self.means if (mean.setting, mean.series) == (setting, series)]

    def at(self, setting: str, series: Series, concepts: int = 0) -> Mean | None:
        """None until it has been measured."""
        return next((m for m in self.curve(setting, series) if m.concepts == concepts), None)

    def strongest_control(self, setting: str, concepts: int) -> Mean | None:
        """None until every control has been measured."""
        found = [mean for series in self.controls if (mean := self.at(setting, series, concepts))]
        return max(found, key=lambda mean: mean.f1) if len(found) == len(self.controls) else None

    def black_box(self, setting: str) -> Mean | None:
        """The better of the two; None until one has been measured."""
        found = self.curve(setting, "gcn") + self.curve(setting, "mlp")
        return max(found, key=lambda mean: mean.f1, default=None)

    @property
    def summary(self) -> str | None:
        """How much of the accuracy depends on meaning, judged against the strongest control."""
        count = self.concepts
        real = self.at("regular", "model", count) or self.at("regular", "gcb", count)
        control, chance = self.strongest_control("regular", count), self.at("regular", "chance")
        if real is None or control is None or chance is None:
            return None
        stand_in = CONTROL_NAMES[control.series]
        scores = (
            f"{'its one concept scores' if count == 1 else f'its {count} concepts score'} "
            f"{real.f1:.0f} out of 100, {stand_in} in their place "
            f"{control.f1:.0f}, and guessing {chance.f1:.0f}."
        )
        if self.facts:
            scores = f"with the same columns beside them, {scores}"
        if 0 < self.test_nodes < ENOUGH_NODES:
            return f"There are too few test nodes ({self.test_nodes}) to tell much: {scores}"
        if real.f1 <= chance.f1 + 1:
            return f"The model does no better than guessing: {scores}"
        if self.recipe != "paper" and self.controls == _COSINE_CONTROLS:
            return f"These curves are of a recipe that silences its own controls: {scores}"
        share = min(1.0, (real.f1 - control.f1) / (real.f1 - chance.f1))
        if control.series in ("words", "phrases"):
            if share < _SLIGHT:
                columns, they = ("the columns and ", "those") if self.facts else ("", "they")
                return (
                    f"The accuracy comes from {columns}the words that the texts use, not from how "
                    f"{they} are grouped and named, so judge a name by its quotes: {scores}"
                )
            return (
                f"About {share:.0%} of the model's lead over guessing comes from grouping phrases "
                f"by meaning: {scores}"
            )
        if share < 0.02:
            return f"The model's accuracy does not depend on what its concepts mean: {scores}"
        return (
            f"About {share:.0%} of the model's lead over guessing depends on what its concepts "
            f"mean: {scores}"
        )

    @property
    def caveat(self) -> str:
        """What the check does and does not show."""
        if self.controls == _COSINE_CONTROLS:
            return (
                "Phrases from a nearer field would make a stronger control, so the share is an "
                "upper bound. It does not show that any one concept's name is true."
            )
        numbers = (
            "shows what the columns give alone" if self.facts else "scores about chance or less"
        )
        return (
            f"Numbers that no text uses are never present, so GCB-RC {numbers}. "
            "The random families can win: they are as frequent as the real ones, and "
            "are chosen and weighted with the same labels. The gap shows what grouping phrases by "
            "meaning adds. It does not show that a name is true of its phrases; read them for that."
        )

    def to_dict(self) -> dict[str, Any]:
        """What `gcb leakage --json` prints."""
        return {
            "summary": self.summary,
            "caveat": self.caveat,
            "recipe": self.recipe,
            "concepts": self.concepts,
            "facts": self.facts,
            "unrelated_fields": self.unrelated_fields,
            "notes": self.notes,
            "curves": [asdict(mean) for mean in self.means],
        }
