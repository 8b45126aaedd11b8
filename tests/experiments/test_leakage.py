from dataclasses import replace

import pytest

import gcb
from gcb.concepts.controls import unrelated_phrases
from gcb.concepts.phrases import Phrases
from gcb.experiments.leakage import LeakageCheck
from gcb.experiments.leakage_curves import SETTINGS, Leakage, Point
from tests.samples import TOPICS


def curves(real, numbers, unrelated):
    scores = {"gcb": real, "numbers": numbers, "unrelated": unrelated}
    points = [Point("regular", series, 30, 0, f1) for series, f1 in scores.items()]
    return Leakage("paper", 30, 1, (*points, Point("regular", "chance", 0, 0, 10)))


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


@pytest.mark.parametrize(
    ("phrases", "opening"),
    [(50, "About 50% of the model's lead"), (89, "The accuracy comes from the words")],
)
def test_the_sentence_says_what_random_families_show(phrases, opening):
    scores = {"gcb": 90, "numbers": 10, "words": 40, "phrases": phrases}
    points = [Point("regular", series, 30, 0, f1) for series, f1 in scores.items()]
    chance = Point("regular", "chance", 0, 0, 10)
    summary = replace(Leakage.empty("default", 30), points=(*points, chance)).summary
    assert summary.startswith(opening)
    assert f"random phrases from the same texts in their place {phrases}" in summary


def test_curves_grow_are_kept_and_travel_with_an_export(model, tmp_path, monkeypatch):
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "here"))
    *growing, complete = model.growing_leakage(seeds=1)
    assert [len(each.points) for each in growing] == sorted({len(each.points) for each in growing})
    assert complete.complete
    for setting in SETTINGS:
        for series in ("gcb", "numbers", "words", "phrases"):
            assert [m.concepts for m in complete.curve(setting, series)] == [5, 9, 10, 20, 30, 50]
        assert complete.black_box(setting).f1 > complete.at(setting, "chance").f1
    assert complete.at("regular", "gcb", 9).f1 > complete.at("regular", "numbers", 9).f1

    numbers = complete.curve("regular", "numbers")  # the titles hold numbers, but not these
    assert max(mean.f1 for mean in numbers) <= complete.at("regular", "chance").f1

    model.save(tmp_path / "exported.gcb", results=True)
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "elsewhere"))
    monkeypatch.delattr(LeakageCheck, "run")
    assert gcb.load(tmp_path / "exported.gcb").leakage(seeds=1) == complete


def test_unrelated_phrases_avoid_the_fields_of_the_graph(text_encoder):
    mined = Phrases.embed([phrase for topic in TOPICS.values() for phrase in topic], text_encoder)
    fields, phrases = unrelated_phrases(text_encoder, mined.vectors)
    assert "cooking" not in fields
    assert len(phrases) >= 50
