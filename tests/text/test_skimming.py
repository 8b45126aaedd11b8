from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gcb
from gcb.experiments.methods import may_skim, methods_of
from gcb.text.choice import text_encoder_for
from gcb.text.device import has_gpu
from gcb.text.encoder import ENGLISH, MULTILINGUAL, TextEncoder
from gcb.text.skimming import READ_WHOLE, Skimmer

pytestmark = pytest.mark.skipif(has_gpu(), reason="a GPU reads every word")

REPORT = (
    "Notes from a summer on the island. We had not been there for many years, and it was a long "
    "time before we saw that the volcano was awake. At first there was only some steam over the "
    "crater, but then the lava came down to the harbour, and all of the fishermen took their boats "
    "out to sea. The geologists who came after that said that the magma had been rising since the "
    "winter, and that the volcano would erupt again. They set up seismometers around the crater, "
    "and told the people of the village to keep away from the lava until it had cooled."
)
GERMAN = (
    "Notizen aus einem Sommer auf der Insel. Wir waren seit vielen Jahren nicht mehr dort gewesen, "
    "und es dauerte lange, bis wir sahen, dass der Vulkan erwacht war. Zuerst war da nur etwas "
    "Dampf über dem Krater, aber dann kam die Lava bis zum Hafen, und die Fischer fuhren mit ihren "
    "Booten auf das Meer. Die Geologen sagten, dass das Magma seit dem Winter gestiegen sei und "
    "dass der Vulkan wieder ausbrechen werde."
)
CHINESE = (
    "岛上的夏天。我们已经很多年没有去过那里了，过了很久才发现火山已经醒了。起初火山口上只有一些蒸汽，"
    "但是后来熔岩流到了港口，所有的渔民都把船开到了海上。后来的地质学家说，岩浆从冬天起就一直在上升，"
    "火山还会再次喷发。他们在火山口周围安装了地震仪，并且告诉村里的人在熔岩冷却之前不要靠近。"
)


def tokenizer_of(name):
    return TextEncoder.named(name).load()._tokenizer


def skimmed(text, name=ENGLISH):
    tokenizer = tokenizer_of(name)
    tokens = tokenizer.encode(text, add_special_tokens=False).ids
    assert len(tokens) > READ_WHOLE
    return tokenizer.decode(Skimmer(tokenizer)(tokens))


def test_the_rules_that_saved_models_rely_on_stay_as_they_are():
    assert skimmed(REPORT) == (
        "notes from a summer on the island. we had not been there for many years, and it was long"
        " time before saw that volcano awake at only some steam over crater then lava came down "
        "harbour fishermen took boats sea geologists magma rising since winter erupt again set "
        "seismometers around told people village keep away until cooled"
    )
    assert skimmed(GERMAN, MULTILINGUAL) == (
        "Notizen aus einem Sommer auf der Insel. Wir waren seit vielen Jahren mehr dort gewesen "
        "dauerte lange bis wir sahen dass Vulkan erwacht war Zuerst etwas Dampf Krater aber dann "
        "kam Lava zum Hafen Fischer fuhren ihren Booten Meer Geologen sagten Winter gestiegen sei"
        " wieder ausbrechen werde"
    )


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
@given(st.lists(st.integers(1000, 30_000), min_size=1, max_size=20), st.integers(0, 60))
def test_it_keeps_tokens_in_their_order_and_within_its_room(name, some, repeats):
    tokens = [token + step % 7 for step in range(repeats) for token in some]
    kept = Skimmer(tokenizer_of(name))(tokens)
    remaining = iter(tokens)
    assert all(token in remaining for token in kept)
    assert min(len(tokens), 12) <= len(kept) <= max(READ_WHOLE, len(tokens) / 4)
    assert kept == tokens or len(tokens) > READ_WHOLE


@pytest.mark.parametrize(
    ("name", "text"), [(ENGLISH, REPORT), (MULTILINGUAL, GERMAN), (MULTILINGUAL, CHINESE)]
)
def test_a_skimmed_text_keeps_its_meaning(name, text):
    full = TextEncoder.named(name)
    whole, short = (each.embed([text])[0].astype(np.float32) for each in (full, full.skimming()))
    assert 0.8 < whole @ short < 0.999  # and so the cache keeps the two apart


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
def test_a_topic_at_the_end_of_a_long_text_counts(name):
    minutes = "The committee met on Tuesday and approved the minutes of its last meeting. " * 70
    texts = [minutes, minutes + REPORT, "volcanic eruptions"]
    without, with_topic, phrase = TextEncoder.named(name).skimming().embed(texts).astype(float)
    assert with_topic @ phrase > without @ phrase + 0.15


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL])
def test_short_texts_are_read_whole_and_no_text_depends_on_another(name):
    text_encoder = TextEncoder.named(name)
    skimming, short = text_encoder.skimming(), "My card has not arrived, and it was not my fault."
    together = skimming.embed([short, REPORT, REPORT * 3, "", "\u200b"])
    assert np.array_equal(together[0], text_encoder.embed_typed([short])[0])
    assert np.array_equal(together[1], skimming.embed_typed([REPORT])[0])


@pytest.mark.parametrize(
    ("asked", "name", "reading"),
    [
        (None, ENGLISH, "skim"),
        ("full", ENGLISH, "full"),
        ("all-MiniLM-L6-v2", ENGLISH, "skim"),
        (f"{ENGLISH}:full", ENGLISH, "full"),
        (MULTILINGUAL, MULTILINGUAL, "skim"),
        (f"{MULTILINGUAL}:skim", MULTILINGUAL, "skim"),
    ],
)
def test_the_reading_can_be_asked_for(graph, asked, name, reading):
    encoder = text_encoder_for(graph, asked)
    assert (encoder.name, encoder.reading) == (name, reading)
    assert text_encoder_for(graph, encoder) == encoder


def test_only_the_int8_runtime_skims(text_encoder):
    assert replace(text_encoder, runtime="torch").skimming().reading == "full"
    with pytest.raises(ValueError, match="int8"):
        replace(text_encoder.skimming(), runtime="torch")


def test_a_saved_model_remembers_its_reading(model_file):
    assert gcb.load(model_file).bottleneck.text_encoder.reading == "skim"


def test_the_papers_recipe_reads_every_word(paper_model):
    assert paper_model.bottleneck.text_encoder.reading == "full"
    assert may_skim(methods_of("gcb,gcn"))
    assert not may_skim(methods_of("gcn,gcb-paper"))
