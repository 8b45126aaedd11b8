import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcb import progress
from gcb.errors import EncoderError
from gcb.text.device import has_gpu
from gcb.text.encoder import ENGLISH, MULTILINGUAL, TextEncoder, _snapshot
from gcb.text.runtimes import OnnxRuntime, chunk_bounds

FILLER = "The committee met on Tuesday and approved the minutes of its last meeting. "
TOPIC = "Volcanoes erupt when magma rises, and their lava flows down the crater. "
WORDS = (FILLER + TOPIC).lower().split()
PHRASES = [*WORDS, *(f"{first} {second}" for first in WORDS for second in WORDS)]


@pytest.fixture
def computed(monkeypatch):
    """The texts that reach the real runtime."""
    texts, embed = [], OnnxRuntime.embed
    monkeypatch.setattr(OnnxRuntime, "embed", lambda self, t: texts.extend(t) or embed(self, t))
    return texts


@given(st.integers(0, 5000), st.integers(1, 300))
def test_chunks_cover_every_token_once_and_evenly(tokens, limit):
    bounds = list(chunk_bounds(tokens, limit))
    assert [token for start, end in bounds for token in range(start, end)] == list(range(tokens))
    sizes = [end - start for start, end in bounds]
    assert max(sizes) <= min(limit, min(sizes) + 1)


def test_a_vector_does_not_depend_on_the_texts_beside_it(text_encoder):
    alone = text_encoder.embed_typed([TOPIC])[0]
    assert np.array_equal(text_encoder.embed([FILLER * 9, TOPIC, "x"])[1], alone)


def test_blank_texts_give_zeros_and_others_unit_vectors(text_encoder):
    norms = np.linalg.norm(np.asarray(text_encoder.embed(["", " \n", TOPIC]), np.float32), axis=1)
    assert norms.tolist() == pytest.approx([0, 0, 1], abs=1e-3)


def test_a_topic_on_the_third_page_counts_in_both_runtimes(text_encoder):
    folder = _snapshot(ENGLISH, None, "torch", download=True)
    texts = [FILLER * 100, FILLER * 70 + TOPIC * 30, "volcanic eruptions"]
    tuned, plain = (
        np.asarray(e.embed(texts), np.float32)
        for e in (text_encoder, TextEncoder.named(str(folder)))
    )
    for without, with_topic, phrase in (tuned, plain):
        assert with_topic @ phrase > without @ phrase + 0.15
    assert (tuned * plain).sum(axis=1).min() > 0.97


def test_the_multilingual_encoder_gives_the_same_vectors_in_int8():
    chosen = TextEncoder.named(MULTILINGUAL)
    assert chosen.runtime == ("torch" if has_gpu() else "onnx")
    texts = [
        "Vulkane brechen aus, wenn Magma aufsteigt.",
        "火山在岩浆上升时喷发",
        "soupe",
        FILLER * 9 + TOPIC * 9,
    ]
    tuned, plain = replace(chosen, runtime="onnx"), replace(chosen, runtime="torch")
    expected = np.asarray(plain.embed_typed(texts), np.float32)
    for vectors in (np.asarray(tuned.embed(texts)), tuned.embed_phrases(texts)):
        assert (vectors * expected).sum(axis=1).min() > 0.98


def test_an_interrupted_run_resumes(text_encoder, computed):
    class Interrupt(progress.Silence):
        def advance(self, stage, done, total):
            if done:
                raise KeyboardInterrupt

    texts = [f"resumed text {number}" for number in range(OnnxRuntime.block + 5)]
    with pytest.raises(KeyboardInterrupt), progress.reporting_to(Interrupt()):
        text_encoder.embed(texts)
    text_encoder.embed(texts)
    text_encoder.embed(texts)
    assert computed == texts


def test_an_encoder_named_by_a_stranger_is_never_fetched(text_encoder):
    theirs = replace(text_encoder, name="someone/else", runtime="torch")
    assert not theirs.is_here
    with pytest.raises(EncoderError, match="not on this machine"):
        theirs.embed(["text"])


def test_bytes_that_were_not_utf8_are_read_as_unknown_characters(text_encoder):
    text = b"caf\xe9 au lait".decode(errors="surrogateescape")
    assert np.array_equal(text_encoder.embed([text]), text_encoder.embed_typed(["caf? au lait"]))


def test_phrases_get_unit_vectors_close_to_those_of_texts(text_encoder):
    phrases = [*PHRASES, TOPIC * 40]
    batched = text_encoder.embed_phrases([" ", *phrases])
    assert batched.dtype == np.float32
    assert np.linalg.norm(batched, axis=1) == pytest.approx([0] + [1] * len(phrases), abs=1e-6)
    cosines = (batched[1:] * np.asarray(text_encoder.embed_typed(phrases))).sum(axis=1)
    assert cosines.mean() > 0.98
    assert cosines.min() > 0.93
    assert text_encoder.embed_phrases([]).shape == (0, batched.shape[1])


def test_phrase_vectors_depend_on_neither_cache_nor_order(text_encoder, monkeypatch, tmp_path):
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "empty"))
    first = text_encoder.embed_phrases(PHRASES)
    monkeypatch.setenv("GCB_HOME", str(tmp_path / "used"))
    text_encoder.embed(PHRASES[:50])
    text_encoder.embed_phrases(PHRASES[::2])
    assert np.array_equal(text_encoder.embed_phrases(PHRASES[::-1])[::-1], first)
    monkeypatch.delattr(OnnxRuntime, "embed_batched")  # the cache must answer now
    assert np.array_equal(text_encoder.embed_phrases(PHRASES), first)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_a_shelf_of_long_books_is_read_in_bounded_memory(text_encoder):
    script = f"""
import resource
from gcb import progress
from gcb.text.encoder import TextEncoder

class StopAfterOneStep(progress.Silence):
    def advance(self, stage, done, total):
        if done:
            raise SystemExit(0)

encoder = TextEncoder(**{vars(text_encoder)})
encoder.embed_typed(["starts the threads"] * 256)
books = [(f"{{number}} " + "characteristically " * 60_000)[:1_000_000] for number in range(256)]
used = int(open("/proc/self/statm").read().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + 2**30, used + 2**30))
with progress.reporting_to(StopAfterOneStep()):
    encoder.embed(books)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.skipif(has_gpu(), reason="a GPU runs the encoder through torch")
def test_choosing_and_running_the_onnx_runtime_imports_no_torch(text_encoder):
    script = """
import sys
from gcb.text.device import has_gpu
from gcb.text.encoder_files import cached_snapshot
from gcb.text.runtimes import OnnxRuntime, QuantisingRuntime

assert not has_gpu()
OnnxRuntime(cached_snapshot("Xenova/all-MiniLM-L6-v2", None, "onnx")).embed(["lava"])
QuantisingRuntime(cached_snapshot(sys.argv[1], None, "torch")).embed(["Lava"])
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script, TextEncoder.named(MULTILINGUAL).name], check=True)
