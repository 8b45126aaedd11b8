import io
import json
import os
import pickle
import subprocess
import sys
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import gcb
from gcb import storage
from gcb.bottleneck.classified import ClassifiedGraph

FIXTURES = Path(__file__).parent / "formats"


def rewritten(source, target, name, content):
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return target


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("which", ["model", "paper_model", "markup_model"])
def test_a_saved_edited_model_comes_back_whole(which, request, tmp_path):
    edited = request.getfixturevalue(which).add_concept("comets", "a note").set_gate("comets", 0.5)
    edited.save(tmp_path / "m.gcb")
    loaded = gcb.load(tmp_path / "m.gcb")
    node = edited.graph.ids[1]
    assert loaded.explain(node).to_dict() == edited.explain(node).to_dict()
    assert loaded.predict(activations=True).equals(edited.predict(activations=True))
    assert loaded.provenance == edited.provenance
    refitted = (m.remove_concept("comets").classified.fingerprint for m in (loaded, edited))
    assert len(set(refitted)) == 1
    loaded.save(tmp_path / "again.gcb")
    assert (tmp_path / "again.gcb").read_bytes() == (tmp_path / "m.gcb").read_bytes()


def test_every_part_of_a_bottleneck_is_saved_as_training_left_it(model, tmp_path):
    fitted = replace(model.bottleneck, notes=("a",))
    assert fitted.space.floor_quantile != fitted.recipe.floor_quantile
    replace(model, classified=ClassifiedGraph(model.classified.embedded, fitted)).save(
        tmp_path / "m.gcb"
    )
    assert contents(gcb.load(tmp_path / "m.gcb").classified.bottleneck) == contents(fitted)


def contents(value):
    """Every field at every depth, so that a new one cannot go unsaved."""
    if is_dataclass(value):
        return {field.name: contents(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, torch.nn.Module):
        return contents(tuple(value.state_dict().items()))
    if isinstance(value, tuple):
        return [contents(item) for item in value]
    return value.tolist() if isinstance(value, torch.Tensor) else value


def test_cora_scores_the_same_after_saving(shared_data, tmp_path):
    trained = gcb.train(gcb.read_graph(shared_data / "cora"))
    trained.save(tmp_path / "cora.gcb")
    assert gcb.load(tmp_path / "cora.gcb").predict().equals(trained.predict())
    assert trained.scores["test"].f1 > 77


@pytest.mark.parametrize("version", range(1, storage.FORMAT + 1))
@pytest.mark.parametrize("recipe", ["default", "paper"])
def test_every_format_version_opens_and_predicts_as_it_did(version, recipe):
    loaded = gcb.load(FIXTURES / f"{version}-{recipe}.gcb")
    expected = pd.read_csv(FIXTURES / f"{version}-{recipe}.csv")
    pd.testing.assert_frame_equal(
        loaded.predict(activations=True), expected, check_dtype=False, atol=1e-4
    )
    assert loaded.history[-1].note == "kept"
    assert len(loaded.remove_concept(loaded.concepts[0]).history) == len(loaded.history) + 1


def test_format_1_keeps_its_raised_floor_and_its_fingerprint_when_saved_again(tmp_path):
    source = FIXTURES / "1-default.gcb"
    old = gcb.load(source)
    unedited = old.set_gate("solar flares", 1)
    assert unedited.classified.fingerprint == old.history[0].parent  # names its cached curves
    with ZipFile(source) as archive:
        raised = json.dumps(json.loads(archive.read("model.json")) | {"floor_quantile": 0.91})
    loaded = gcb.load(rewritten(source, tmp_path / "raised.gcb", "model.json", raised))
    loaded.save(tmp_path / "again.gcb")
    again = gcb.load(tmp_path / "again.gcb")
    assert again.classified.embedded.space.floor_quantile == 0.91
    assert contents(again.classified.bottleneck) == contents(loaded.classified.bottleneck)


def test_a_model_is_replaced_only_on_request(model, tmp_path):
    path = tmp_path / "m.gcb"
    path.write_text("old")
    path.chmod(0o600)
    with pytest.raises(gcb.GCBError, match="already exists"):
        model.save(path)
    assert path.read_text() == "old"
    model.save(path, overwrite=True)
    assert gcb.load(path).concepts == model.concepts
    assert os.name == "nt" or path.stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(os.name == "nt", reason="uses POSIX limits and signals")
@pytest.mark.parametrize(
    ("mishap", "outcome"),
    [
        ("storage.write_array = lambda *a, **k: os.kill(os.getpid(), 9)", ""),
        ("resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))", "nothing was changed"),
    ],
    ids=["killed", "disk full"],
)
def test_a_save_that_stops_midway_leaves_the_old_model(model_file, tmp_path, mishap, outcome):
    path = tmp_path / "m.gcb"
    path.write_bytes(model_file.read_bytes())
    script = (
        "import os, resource, sys, gcb; from gcb import storage; m = gcb.load(sys.argv[1]);"
        f"m = m.set_gate(m.concepts[0], 0); {mishap}; m.save(sys.argv[1], overwrite=True)"
    )
    run = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert run.returncode == (1 if outcome else -9)
    assert outcome in run.stderr
    assert path.read_bytes() == model_file.read_bytes()


@given(st.floats(0, 0.999), st.booleans())
def test_damage_is_reported_or_harmless(model, model_file, place, cut):
    content = bytearray(model_file.read_bytes())
    at = int(place * len(content))
    content[at:] = b"" if cut else bytes([content[at] ^ 0x55]) + content[at + 1 :]
    damaged = model_file.with_name("damaged.gcb")
    damaged.write_bytes(content)
    try:
        outcome = gcb.load(damaged).classified.fingerprint
    except gcb.GCBError as error:
        outcome = str(error)
    assert outcome == model.classified.fingerprint or "damaged.gcb is damaged" in outcome


def test_a_newer_format_says_to_upgrade(model_file, tmp_path):
    newer = rewritten(model_file, tmp_path / "m.gcb", "model.json", json.dumps({"format": 99}))
    with pytest.raises(gcb.GCBError, match=r"format 99.*upgrade GCB"):
        gcb.load(newer)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickles_and_parts_that_disagree_are_refused(model_file, tmp_path):
    marker = tmp_path / "ran"
    parts = [
        ("arrays/gates.npy", npy(np.array([Touch(marker)], object))),
        ("arrays/gates.npy", pickle.dumps(Touch(marker))),
        ("arrays/edges.npy", npy(np.array([[0, 10**6]]))),
        ("nodes/ids.json", "[]"),
        ("arrays/grounding/bars.npy", npy(np.zeros(3, np.float32))),
        ("arrays/associations/values.npy", npy(np.zeros((1, 3), np.float32))),
    ]
    for name, content in parts:
        with pytest.raises(gcb.GCBError, match="damaged"):
            gcb.load(rewritten(model_file, tmp_path / "m.gcb", name, content))
    assert not marker.exists()


def test_browsing_and_training_need_no_network(model_file, tmp_path):
    script = """
import sys
def forbid(event, arguments):
    assert event not in ("socket.connect", "socket.getaddrinfo"), arguments
sys.addaudithook(forbid)
import gcb
model = gcb.load(sys.argv[1])
print("encoder is not on this machine" in model.explain("n1").to_html())
if sys.argv[2:]:
    gcb.train(model.graph)
"""
    command = [sys.executable, "-c", script, model_file]
    bare = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    assert subprocess.check_output(command, env=bare, text=True).strip() == "True"
    assert subprocess.check_output([*command, "train"], text=True).strip() == "False"
