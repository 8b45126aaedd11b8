"""Which leakage curves the page shows: finished, growing, or stale."""

from dataclasses import dataclass

from gcb.experiments.leakage_curves import Leakage
from gcb.ui import background
from gcb.ui.open_model import OpenModel


@dataclass(frozen=True)
class ShownCurves:
    """One recipe's curves so far; `stale` ones belong to the model before its latest edits."""

    curves: Leakage
    job: background.Job | None = None
    stale: bool = False

    @property
    def is_waiting(self) -> bool:
        return self.job is None and not self.curves.points


@dataclass
class LeakageState:
    """Whether one tab compares recipes, and whether it has asked for slow work."""

    opened: OpenModel
    comparing: bool = False
    asked: bool = False

    @property
    def recipes(self) -> tuple[str, str]:
        """The model's own recipe, and the other."""
        is_paper = self.opened.model.bottleneck.recipe.name == "paper"
        return ("paper", "default") if is_paper else ("default", "paper")

    @property
    def other_recipe(self) -> str | None:
        """The one to compare with. The paper's gives one class, and reads no column."""
        model = self.opened.saved
        return None if model.classified.gives_several or model.facts else self.recipes[1]

    def shown(self) -> list[ShownCurves]:
        return [self._of(recipe) for recipe in self.recipes[: 1 + self.comparing]]

    def on_compare(self) -> None:
        self.comparing = not self.comparing

    def on_compute(self) -> None:
        self.asked = True

    def on_retry(self) -> None:
        background.forget_failures()

    def _of(self, recipe: str) -> ShownCurves:
        model = self.opened.saved  # curves are test scores, which must not steer editing
        key = (model.classified.fingerprint, recipe)
        job = background.find(key)
        if (curves := model.results.leakage(*key).read()) is not None:
            return ShownCurves(curves, stale=self.opened.is_draft)
        if job is None and not self.asked:
            for edit in reversed(model.history):
                if (curves := model.results.leakage(edit.parent, recipe).read()) is not None:
                    return ShownCurves(curves, stale=True)
        if self.asked or len(model.graph) < background.LARGE_GRAPH:
            job = background.start(key, lambda: model.growing_leakage(recipe))
        return ShownCurves(
            (job and job.latest) or Leakage.empty(recipe, len(model.concepts)),
            job,
            self.opened.is_draft,
        )


def curves_csv(shown: list[ShownCurves]) -> bytes:
    """The means of complete curves, each row marked if it is from before the latest edits."""
    from gcb.views.spreadsheet import leakage_csv

    return leakage_csv([(each.curves, each.stale) for each in shown])
