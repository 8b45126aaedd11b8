import json
import os
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcb
from tests.contents import contents
from tests.storage.files import npy, rewritten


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


@pytest.mark.parametrize("which", ["model", "paper_model"])
def test_every_part_of_a_bottleneck_is_saved_as_training_left_it(which, request, tmp_path):
    model = request.getfixturevalue(which)
    fitted = replace(model.bottleneck, notes=("a",), guess_scale=0.1)
    replace(model, classified=model.classified.with_bottleneck(fitted)).save(tmp_path / "m.gcb")
    assert contents(gcb.load(tmp_path / "m.gcb").bottleneck) == contents(fitted)


def test_the_demo_scores_the_same_after_saving(demo_model, tmp_path):
    demo_model.save(tmp_path / "demo.gcb")
    assert gcb.load(tmp_path / "demo.gcb").predict().equals(demo_model.predict())
    assert demo_model.scores["test"].f1 > 77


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
        "import os, resource, sys, gcb; from gcb.storage import file as storage;"
        "m = gcb.load(sys.argv[1]);"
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
        ("arrays/centre.npy", npy(np.array([Touch(marker)], object))),
        ("arrays/centre.npy", pickle.dumps(Touch(marker))),
        ("arrays/edges.npy", npy(np.array([[0, 10**6]]))),
        ("nodes/ids.json", "[]"),
        ("arrays/centre.npy", npy(np.zeros(3, np.float32))),
        ("arrays/phrases.npy", npy(np.zeros((1, 3), np.float32))),
        ("arrays/uses/first.npy", npy(np.arange(91))),
        ("arrays/predictor/weights0.npy", npy(np.full((9, 3), np.nan, np.float32))),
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
assert model.explain("n1").reasons[0] in model.explain("n1").to_html()
print(not model.bottleneck.text_encoder.is_here)
if sys.argv[2:]:
    gcb.train(model.graph)
"""
    command = [sys.executable, "-c", script, model_file]
    bare = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    assert subprocess.check_output(command, env=bare, text=True).strip() == "True"
    assert subprocess.check_output([*command, "train"], text=True).strip() == "False"
