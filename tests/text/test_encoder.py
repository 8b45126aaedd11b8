from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gcb import progress
from gcb.errors import EncoderError
from gcb.text.encoder import ENGLISH, TextEncoder, _snapshot
from gcb.text.runtimes import OnnxRuntime, chunk_bounds

FILLER = "The committee met on Tuesday and approved the minutes of its last meeting. "
TOPIC = "Volcanoes erupt when magma rises, and their lava flows down the crater. "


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
    assert torch.equal(text_encoder.embed([FILLER * 9, TOPIC, "x"])[1], alone)


def test_blank_texts_give_zeros_and_others_unit_vectors(text_encoder):
    norms = text_encoder.embed(["", " \n", TOPIC]).float().norm(dim=1)
    assert norms.tolist() == pytest.approx([0, 0, 1], abs=1e-3)


def test_a_topic_on_the_third_page_counts_in_both_runtimes(text_encoder):
    folder = _snapshot(ENGLISH, None, "torch", download=True)
    texts = [FILLER * 100, FILLER * 70 + TOPIC * 30, "volcanic eruptions"]
    tuned, plain = (e.embed(texts).float() for e in (text_encoder, TextEncoder.named(str(folder))))
    for without, with_topic, phrase in (tuned, plain):
        assert with_topic @ phrase > without @ phrase + 0.15
    assert (tuned * plain).sum(dim=1).min() > 0.97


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
