import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from gcb.text.runtimes import OnnxRuntime

TEXTS = [f"a note about volcano {number}" for number in range(40)]


@pytest.fixture
def vectors(text_encoder):
    return np.asarray(text_encoder.embed_typed(TEXTS))


@pytest.fixture
def cache_file(text_encoder, monkeypatch, tmp_path):
    """A cache of its own that holds the first half of the texts."""
    monkeypatch.setenv("GCB_HOME", str(tmp_path))
    text_encoder.embed(TEXTS[:20])
    [path] = tmp_path.rglob("*.sqlite")
    return path


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, vector: b"not a database" * 100,
        lambda data, vector: data[: len(data) // 2],
        lambda data, vector: data[:4096] + b"\xff" * (len(data) - 4096),
        lambda data, vector: data.replace(vector, vector[::-1]),
    ],
    ids=["another file", "cut short", "pages overwritten", "one vector changed"],
)
def test_a_damaged_cache_is_mended(text_encoder, cache_file, vectors, damage, monkeypatch):
    cache_file.write_bytes(damage(cache_file.read_bytes(), vectors[3].tobytes()))
    assert np.array_equal(text_encoder.embed(TEXTS), vectors)
    monkeypatch.setattr(OnnxRuntime, "embed", None)  # the cache must answer now
    assert np.array_equal(text_encoder.embed(TEXTS), vectors)


def test_a_home_that_cannot_be_made_is_done_without(text_encoder, vectors, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "file" / "home"))
    assert np.array_equal(text_encoder.embed(TEXTS), vectors)
    assert text_encoder.embed_phrases(["lava"]).any()


def test_a_read_only_cache_is_still_read(text_encoder, cache_file, vectors, monkeypatch):
    # File modes do not bind root, but a header that asks for a newer writer binds everyone.
    data = bytearray(cache_file.read_bytes())
    data[18] = 3
    cache_file.write_bytes(data)
    with closing(sqlite3.connect(cache_file)) as db, pytest.raises(sqlite3.Error, match="readonly"):
        db.execute("CREATE TABLE trial (x)")
    computed, embed = [], OnnxRuntime.embed
    monkeypatch.setattr(OnnxRuntime, "embed", lambda self, t: computed.extend(t) or embed(self, t))
    assert np.array_equal(text_encoder.embed(TEXTS), vectors)
    assert computed == TEXTS[20:]


@pytest.mark.skipif(os.name != "posix", reason="the limit on file sizes is POSIX's")
def test_a_full_disk_stops_only_the_keeping(cache_file):
    script = """
import resource
import numpy as np
from gcb.text.encoder import TextEncoder

encoder, texts = TextEncoder.named(), [f"text {number}" for number in range(600)]
expected = encoder.embed_typed(texts)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
assert np.array_equal(encoder.embed(texts), expected)
assert np.array_equal(encoder.embed(texts), expected)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert run.stderr.count("Embeddings are not being kept") == 1
