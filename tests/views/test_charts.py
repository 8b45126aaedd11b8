import pytest

from gcb.experiments.leakage_curves import Leakage, Point
from gcb.explain.overview import CoveragePoint
from gcb.views.charts import coverage_figure, leakage_figure


def test_the_coverage_axis_ends_at_a_hundred_percent():
    curve = [CoveragePoint(0.9, coverage, 1.0, 30) for coverage in (0.5, 1.0)]
    assert coverage_figure(curve)["layout"]["yaxis"]["range"] == pytest.approx([0.95, 1], abs=0.01)


@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_leakage_lines_that_coincide_can_be_told_apart(recipe):
    controls = Leakage.empty(recipe, 10).controls
    points = [Point("regular", s, k, 0, 30.0) for s in ("gcb", *controls) for k in (5, 10)]
    figure = leakage_figure(Leakage(recipe, 10, 1, tuple(points), controls=controls), "regular")
    lines = [trace for trace in figure["data"] if trace.get("mode") == "lines+markers"]
    assert len(lines) == 1 + len(controls)
    for part, key in (("line", "color"), ("line", "dash"), ("marker", "symbol")):
        assert len({line[part][key] for line in lines}) == len(lines)
    assert all(line["marker"]["symbol"].endswith("-open") for line in lines[1:])
