"""Opening a file changes nothing outside it, and takes memory by its real content."""

import json
import subprocess
import sys
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

import gcb
from gcb.experiments.leakage import LeakageCheck
from gcb.storage.members import Members
from gcb.storage.summary import summarise
from tests.storage.files import FORMATS, npy, rewritten

OPEN_CAPPED = """
import re, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
import gcb
from gcb.storage.summary import summarise
from pathlib import Path
for path in sys.argv[1:]:
    summarise(Path(path))
    try:
        print(gcb.load(path))
    except gcb.GCBError as error:
        print(error)
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) // 1024)
"""


def padded(source, target, name, at=None):
    """With 256 MiB of spaces after that member, which JSON and NumPy pass over, or `at` a byte."""
    with ZipFile(source) as old, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as new:
        for member in {*old.namelist(), name}:
            with new.open(member, "w") as file:
                content = old.read(member) if member in old.namelist() else b"[]"
                file.write(content[:at])
                file.writelines([b" " * 2**20] * 256 * (member == name))
                file.write(content[at or len(content) :])
    return target


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
def test_a_padded_file_is_refused_in_little_memory(model_file, tmp_path):
    members = [
        "model.json", "bottleneck.json", "nodes/texts.json", "arrays/features.npy",
        "results/black-boxes.json",
    ]  # fmt: skip
    paths = [padded(model_file, tmp_path / f"{at}.gcb", name) for at, name in enumerate(members)]
    paths.append(padded(model_file, tmp_path / "within.gcb", "nodes/texts.json", at=2))
    # Vectors of no width take no room, however many nodes they claim.
    hollow = "arrays/features.npy", npy(np.empty((10**9, 0), np.float16))
    hollowed = rewritten(model_file, tmp_path / "hollow.gcb", *hollow)
    paths.append(padded(hollowed, tmp_path / "both.gcb", "nodes/ids.json"))
    assert max(path.stat().st_size for path in paths) < 3 * 2**20
    printed = subprocess.check_output([sys.executable, "-c", OPEN_CAPPED, *paths], text=True)
    *outcomes, megabytes = printed.splitlines()
    assert ["is damaged" in outcome for outcome in outcomes] == [True] * len(paths)
    assert int(megabytes) < 250


def test_texts_that_repeat_are_not_taken_for_padding(tmp_path, monkeypatch):
    monkeypatch.setattr("gcb.storage.members._PLAIN", 2**16)
    monkeypatch.setattr("gcb.storage.members._CHUNK", 1001)
    texts = [' \\"é' * 1000] * 90
    with ZipFile(tmp_path / "m.gcb", "w", ZIP_DEFLATED) as archive:
        archive.writestr("texts", json.dumps(texts))
        assert Members(archive).strings("texts", len(texts)) == texts


@pytest.mark.parametrize("version", [1, 2])
def test_saved_curves_stay_with_the_file_that_brought_them(version, tmp_path, monkeypatch):
    monkeypatch.setenv("GCB_HOME", str(home := tmp_path / "home"))
    monkeypatch.delattr(LeakageCheck, "run")
    loaded = gcb.load(FORMATS / f"{version}-curves.gcb")
    curves, boxes = loaded.leakage(seeds=1), loaded.black_boxes()
    assert curves.complete
    assert not [path for path in home.rglob("*") if path.is_file()]

    loaded.save(tmp_path / "with.gcb", results=True)
    again = gcb.load(tmp_path / "with.gcb")
    assert (again.leakage(seeds=1), again.black_boxes()) == (curves, boxes)
    loaded.save(tmp_path / "without.gcb")
    bare = gcb.load(tmp_path / "without.gcb")
    assert bare.classified.fingerprint == loaded.classified.fingerprint
    assert bare.results.to_save(bare.classified) == {}


def test_a_summary_gives_the_graph_and_the_scores(model, model_file, tmp_path):
    summary = summarise(model_file)
    assert summary.graph == "topics"
    assert summary.scores == {part: score.f1 for part, score in model.scores.items()}
    assert summarise(FORMATS / "1-default.gcb").graph == "topics"
    assert summarise(tmp_path / "gone.gcb") is None
    (tmp_path / "other.gcb").write_text("no model")
    assert summarise(tmp_path / "other.gcb").graph is None
