from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gcb
from gcb.cli import main

FLIPPED = [1, 22, 43, 65, 86, 107, 129, 150]


@pytest.fixture(scope="module")
def noisy(truth):
    labels = truth.labels.copy()
    labels[FLIPPED] = (labels[FLIPPED] + 1) % 3
    return gcb.train(replace(truth, labels=labels), concepts=15, all_labels=True)


def test_flipped_labels_come_first_with_their_class_and_a_quoted_reason(noisy, truth):
    suspects = noisy.suspects()
    assert list(suspects) == ["id", "label", "suggestion", "score", "reason"]
    assert suspects.score.is_monotonic_decreasing
    first = suspects.head(len(FLIPPED))
    assert set(first.id) == {truth.ids[row] for row in FLIPPED}
    assert list(first.suggestion) == [truth.label(truth.row(node)) for node in first.id]
    assert first.reason.str.contains("“").all()
    assert len(noisy.suspects(50)) == 50


def test_a_suspect_leaves_when_it_is_accepted_or_dismissed(noisy, tmp_path):
    accepted, dismissed = noisy.suspects(2).itertuples()
    model = noisy.with_labels({accepted.id: accepted.suggestion}).confirm_labels([dismissed.id])
    model.save(tmp_path / "audited.gcb")
    assert not {accepted.id, dismissed.id} & set(gcb.load(tmp_path / "audited.gcb").suspects().id)
    assert dismissed.id in set(model.undo().suspects().id)
    assert model.confirm_labels(dismissed.id) is model


def test_test_labels_are_judged_but_judge_no_other(model):
    graph = model.graph
    row = int(np.flatnonzero(graph.split == 3)[1])
    changed = model.with_labels({graph.ids[row]: graph.classes[graph.labels[row] - 1]})
    assert np.array_equal(changed.audit.probabilities, model.audit.probabilities)
    assert graph.ids[row] in set(changed.suspects().id)


def test_overlapping_classes_and_conflicting_copies_are_named(noisy, truth):
    assert noisy.audit.overlaps == []
    half = dict.fromkeys(truth.ids[2::6], "Games")
    assert noisy.add_class("Games").with_labels(half).audit.overlaps[0][:2] == ("Sport", "Games")
    copied = replace(truth, texts=[truth.texts[1], *truth.texts[1:]])
    groups = gcb.train(copied, concepts=9).conflicting_copies()
    assert {"n0": "Astronomy", "n1": "Cooking"}.items() <= groups[0].items()


def test_any_recipe_is_audited_but_not_without_labels(paper_model, named):
    assert paper_model.suspects(3).reason.str.len().all()
    with pytest.raises(gcb.GCBError, match="Label more nodes"):
        named.suspects()


def test_the_command_prints_or_writes_the_suspects(noisy, tmp_path, capsys):
    path, table = str(tmp_path / "noisy.gcb"), str(tmp_path / "suspects.csv")
    noisy.save(path)
    assert main(["audit", path]) == 0
    assert noisy.suspects(1).reason[0] in capsys.readouterr().out
    assert main(["audit", path, "-o", table]) == 0
    assert list(pd.read_csv(table).id) == list(noisy.suspects().id)
    assert main(["audit", path, "-o", path]) == 1
