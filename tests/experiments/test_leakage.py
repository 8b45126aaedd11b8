import pytest

import gcb
from gcb.experiments.leakage import LeakageCheck
from gcb.experiments.leakage_curves import SETTINGS, Leakage, Point


def curves(real, numbers, unrelated):
    scores = {"gcb": real, "numbers": numbers, "unrelated": unrelated}
    points = [Point("regular", series, 30, 0, f1) for series, f1 in scores.items()]
    return Leakage("default", 30, 1, (*points, Point("regular", "chance", 0, 0, 10)))


@pytest.mark.parametrize(
    ("scores", "opening", "control"),
    [
        ((90, 15, 70), "About 25% of", "unrelated phrases in their place 70"),
        ((90, 50, 30), "About 50% of", "random numbers in their place 50"),
        ((80, 81, 30), "The model's accuracy does not depend", "random numbers"),
        ((10, 9, 9), "The model does no better than guessing", "guessing 10"),
    ],
)
def test_the_sentence_judges_against_the_strongest_control(scores, opening, control):
    assert curves(*scores).summary.startswith(opening)
    assert control in curves(*scores).summary


def test_curves_grow_are_kept_and_travel_with_an_export(model, tmp_path, monkeypatch):
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "here"))
    *growing, complete = model.growing_leakage(seeds=1)
    assert [len(each.points) for each in growing] == sorted({len(each.points) for each in growing})
    assert complete.complete
    assert "cooking" not in complete.unrelated_fields
    for setting in SETTINGS:
        for series in ("gcb", "numbers", "unrelated"):
            assert [m.concepts for m in complete.curve(setting, series)] == [5, 9, 10, 20, 30, 50]
        assert complete.black_box(setting).f1 > complete.at(setting, "chance").f1
    assert complete.at("regular", "gcb", 9).f1 > complete.at("regular", "numbers", 9).f1

    model.save(tmp_path / "exported.gcb", results=True)
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.delattr(LeakageCheck, "run")
    assert gcb.load(tmp_path / "exported.gcb").leakage(seeds=1) == complete
