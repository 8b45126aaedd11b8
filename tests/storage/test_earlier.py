import json
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import gcb
from tests.contents import contents
from tests.storage.files import FORMATS, npy, rewritten

FILES = sorted(FORMATS.glob("*.gcb"))
each_file = pytest.mark.parametrize("path", FILES, ids=[path.stem for path in FILES])


@each_file
def test_every_format_opens_and_predicts_as_it_did(path):
    loaded, expected = gcb.load(path), pd.read_csv(path.with_suffix(".csv"))
    pd.testing.assert_frame_equal(
        loaded.predict(activations=True), expected, check_dtype=False, atol=1e-4
    )
    assert loaded.history[-1].note == "kept"
    assert sorted(loaded.gates.values())[:2] == [0.5, 1]
    assert len(loaded.remove_concept(loaded.concepts[0]).history) == len(loaded.history) + 1


@each_file
def test_every_format_explains_takes_edits_and_is_saved_again(path, tmp_path):
    loaded = gcb.load(path)
    explained = loaded.explain("n1")
    assert explained.confidence == pytest.approx(loaded.predict()["confidence"][1], abs=1e-5)
    assert explained.reasons[0] in explained.to_html()
    assert ("resembles" in str(explained.verdict)) == (not loaded.bottleneck.quotes)
    assert "found in" not in str(explained.verdict)

    gated = min(loaded.gates, key=loaded.gates.get)
    edited = loaded.add_concept("rye bread").resize(3).resize(6)
    assert (edited.gates[gated], edited.gates["rye bread"]) == (0.5, 1)
    edited.save(tmp_path / "again.gcb")
    again = gcb.load(tmp_path / "again.gcb")
    assert again.predict(activations=True).equals(edited.predict(activations=True))
    assert again.history[: len(loaded.history)] == loaded.history


@pytest.mark.parametrize("version", [1, 2])
def test_keeping_an_earlier_default_models_concepts_gives_one_that_quotes(version, graph):
    old = gcb.load(FORMATS / f"{version}-default.gcb")
    with pytest.raises(gcb.GCBError, match="train again with the default recipe and keep"):
        old.add_phrase(old.concepts[0], "comets")
    new = gcb.train(graph, keep=old)
    assert new.gates == old.gates
    assert new.bottleneck.quotes


def test_format_1_keeps_its_raised_floor_when_saved_again(tmp_path):
    source = FORMATS / "1-default.gcb"
    with ZipFile(source) as archive:
        raised = json.dumps(json.loads(archive.read("model.json")) | {"floor_quantile": 0.91})
    loaded = gcb.load(rewritten(source, tmp_path / "raised.gcb", "model.json", raised))
    loaded.save(tmp_path / "again.gcb")
    again = gcb.load(tmp_path / "again.gcb")
    assert again.bottleneck.space.floor_quantile == 0.91
    assert contents(again.bottleneck) == contents(loaded.bottleneck)


@pytest.mark.parametrize(
    ("name", "shape"), [("grounding/bars", 3), ("associations/values", (1, 3))]
)
def test_parts_of_format_2_that_disagree_are_refused(name, shape, tmp_path):
    part = f"arrays/{name}.npy", npy(np.zeros(shape, np.float32))
    with pytest.raises(gcb.GCBError, match="damaged"):
        gcb.load(rewritten(FORMATS / "2-default.gcb", tmp_path / "m.gcb", *part))
