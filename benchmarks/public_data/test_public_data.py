"""Checks that need the public graphs in ../shared/data: pytest benchmarks/public_data"""

import pytest

import gcb
from benchmarks.timing import DATA
from gcb.paper.encoders.encoder_file import PretrainedEncoder, text_marks
from gcb.paper.pretrained import shipped_path
from gcb.readers.reading import read_graph
from gcb.text.language import needs_multilingual
from gcb.text.mining import mine_phrases
from tests.conftest import gcb_home  # noqa: F401
from tests.readers.contents import links_of, nodes_of
from tests.readers.test_named_graphs import DOWNLOADS, address, server  # noqa: F401


@pytest.mark.parametrize("name", DOWNLOADS)
def test_a_named_graph_is_downloaded_once_and_equals_the_converted_one(
    server,  # noqa: F811
    name,
):
    stated = (DATA / name / "SOURCE.md").read_text(encoding="utf-8")
    for download in DOWNLOADS[name]:
        assert all(part in stated for part in vars(download).values())
        source = DATA / name / "source" / download.path.rpartition("/")[2]
        server.files[address(download)] = source.read_bytes()
    graph, converted = read_graph(name), read_graph(DATA / name)
    assert nodes_of(graph) == nodes_of(converted)
    assert links_of(graph) == links_of(converted)
    assert read_graph(name).fingerprint == converted.fingerprint
    assert sorted(server.asked) == sorted(server.files)


def test_cora_reads_like_an_index_of_its_field():
    phrases = mine_phrases(read_graph(DATA / "cora").documents)
    assert {"genetic algorithms", "reinforcement learning", "decision trees"} <= set(phrases[:100])
    assert "Markov chains" in phrases
    junk = {"experimental results", "previous work", "technical report", "carlo methods"}
    assert not junk & {phrase.lower() for phrase in phrases}


def test_paper_titles_are_english():
    assert not needs_multilingual(read_graph(DATA / "arxiv_cs").titles)


@pytest.mark.parametrize("name", ["wikispeedia", "goodreads"])
def test_the_shipped_weights_know_every_text_that_they_saw(name):
    marks = text_marks(read_graph(DATA / name))
    assert PretrainedEncoder.load(shipped_path("gcn")).saw(marks).all()


def test_cora_scores_the_same_after_saving(tmp_path):
    trained = gcb.train(read_graph(DATA / "cora"))
    trained.save(tmp_path / "cora.gcb")
    assert gcb.load(tmp_path / "cora.gcb").predict().equals(trained.predict())
    assert trained.scores["test"].f1 > 77
    assert max(profile.active for profile in trained.profiles) < 0.5
    assert trained.preview("wedding cakes").profile.active == 0
    assert trained.explain(text="Whisk the eggs, then fold in the flour.").lacks_evidence
