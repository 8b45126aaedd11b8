import pickle
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

import gcb
from gcb.bottleneck.recipes import RECIPES
from gcb.concepts.phrases import Phrases
from gcb.concepts.sources import Listed
from gcb.errors import ConceptError, EncoderError, GraphError
from gcb.graph.graph import Part, undirected
from gcb.graph.instances import Instance
from gcb.graph.splits import ready_to_train, training_view
from gcb.paper import pretrained
from gcb.paper.annotations import keyword_annotations, mined_annotations
from gcb.paper.encoders.contrastive import train_encoder
from gcb.paper.encoders.encoder_file import PretrainedEncoder, text_marks
from gcb.paper.encoders.registry import frozen, new_encoder
from gcb.paper.pretrain import annotate, pretrain
from gcb.paper.pretrained import ready_encoders, shipped_path
from gcb.text.encoder import MULTILINGUAL
from tests.samples import TOPICS, graph_of

KINDS = ["decoupled", "gcn", "gat", "gt", "mlp"]
PHRASES = [phrase for phrases in TOPICS.values() for phrase in phrases]
PAPER = RECIPES["paper"]


def embedded(text_encoder, texts):
    return torch.from_numpy(text_encoder.embed(texts))


@pytest.fixture(scope="module")
def split_graph(graph):
    return ready_to_train(graph, 0)


@pytest.fixture
def ready(text_encoder, monkeypatch):
    monkeypatch.setattr(pretrained, "train_encoder", partial(train_encoder, steps=2))

    def encoders(graph, named=text_encoder, **choices):
        view, mined = training_view(graph), Phrases.embed(PHRASES, text_encoder)
        features = embedded(text_encoder, view.documents)
        recipe = replace(PAPER, **choices)
        return ready_encoders(recipe, view, features, mined, named, 0, graph=graph)

    return encoders


def same_weights(one, other):
    pairs = zip(one.state_dict().values(), other.state_dict().values(), strict=True)
    return all(torch.equal(*pair) for pair in pairs)


def shipped(kind):
    return PretrainedEncoder.load(shipped_path(kind))


@pytest.mark.parametrize("kind", KINDS)
def test_pretraining_teaches_what_the_text_encoder_does_not_know(kind, graph, text_encoder):
    codes = ["invoice", "volcano", "violin"]  # nothing to do with the topics that they mark
    coded = replace(
        graph, keywords=[(codes[label],) for label in graph.labels], edges=graph.edges[:9]
    )
    features, targets = (
        embedded(text_encoder, graph.documents),
        embedded(text_encoder, codes).float(),
    )

    def matched(encoder):
        cosines = encoder(features, coded.adjacency, coded.degrees).vectors @ targets.T
        return (cosines.argmax(dim=1).numpy() == graph.labels).mean()

    made = pretrain([coded], text_encoder, kind=kind, annotations="keywords", steps=30)
    assert matched(frozen(new_encoder(kind, 384))) < 0.7 < 0.85 < matched(made.encoder)
    assert not any(weights.requires_grad for weights in made.encoder.parameters())


def test_neither_labels_nor_test_nodes_reach_pretraining(split_graph, text_encoder):
    test = split_graph.split == Part.TEST
    altered = replace(
        split_graph,
        labels=np.roll(split_graph.labels, 1),
        texts=[
            "secret plans" if t else text for t, text in zip(test, split_graph.texts, strict=True)
        ],
        edges=split_graph.edges[~test[split_graph.edges].any(axis=1)],
    )
    run = partial(pretrain, text_encoder=text_encoder, kind="gcn", steps=3)
    made = run([split_graph])
    assert same_weights(made.encoder, run([altered]).encoder)
    assert not same_weights(made.encoder, run([split_graph], seed=1).encoder)
    assert made.saw(text_marks(split_graph)).tolist() == (~test).tolist()


def test_each_graph_gives_its_share_of_instances_with_ten_concepts(graph, text_encoder):
    annotated = annotate([graph, graph.subgraph(np.arange(40))], text_encoder, "mined", 0, 50)
    assert [len(item.concepts) for item in annotated] == [10] * (50 + 40)


def test_annotations_put_first_what_the_instance_says(graph, text_encoder):
    instance = Instance(np.array([1, 4, 7]), undirected([(0, 1), (0, 2)]))
    texts = [graph.documents[row] for row in instance.rows]
    said = {phrase for phrase in PHRASES if phrase in " ".join(texts)}
    mined = Phrases.embed(PHRASES, text_encoder)
    assert (
        set(mined_annotations(graph, instance, embedded(text_encoder, texts), mined)[: len(said)])
        == said
    )
    keywords = {1: ("own",), 4: ("rare", "common"), 7: ("common", "own")}
    assert keyword_annotations(keywords, instance) == ["own", "common", "rare"]


def test_what_cannot_be_pretrained_on_is_refused(graph, text_encoder):
    with pytest.raises(ConceptError, match="`keywords` column"):
        pretrain([graph], text_encoder, annotations="keywords")
    with pytest.raises(GraphError, match="not marked as test"):
        pretrain([replace(graph, split=np.full(len(graph), Part.TEST, np.int8))], text_encoder)


def test_a_users_file_sets_the_kind_and_keeps_its_weights(
    split_graph, text_encoder, ready, tmp_path
):
    made = pretrain([split_graph], text_encoder, kind="gat", steps=2)
    made.save(path := tmp_path / "mine.encoder")
    found = ready(split_graph, pretraining=str(path))
    assert same_weights(found.encoder, made.encoder)
    assert (found.encoder.kind, found.text_only.kind) == ("gat", "mlp")
    assert found.notes == (f"The graph encoder is the {made}.",)
    with pytest.raises(EncoderError, match="same text encoder"):
        ready(split_graph, replace(text_encoder, name=MULTILINGUAL), pretraining=str(path))


def test_a_file_that_saw_the_test_nodes_marks_the_result(
    graph, split_graph, text_encoder, tmp_path
):
    pretrain([graph], text_encoder, steps=1).save(path := tmp_path / "all.encoder")
    recipe = replace(PAPER, pretraining=str(path))
    notes = gcb.train(split_graph, recipe=recipe, concepts=6).notes
    assert "read the texts of 18 of the test nodes" in " ".join(notes)


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b"", lambda b: pickle.dumps({})])
def test_a_damaged_or_foreign_file_is_refused(damage, split_graph, ready, tmp_path):
    path = tmp_path / "bad.encoder"
    with pytest.raises(EncoderError, match="none, shipped, own"):
        ready(split_graph, pretraining=str(path))
    path.write_bytes(damage(shipped_path("mlp").read_bytes()))
    with pytest.raises(EncoderError, match="not an encoder file"):
        ready(split_graph, pretraining=str(path))


@pytest.mark.parametrize("kind", KINDS[1:])
def test_shipped_weights_serve_the_same_model_on_either_runtime(
    kind, split_graph, text_encoder, ready
):
    on_torch = replace(text_encoder, runtime="torch", revision="another")
    assert same_weights(
        ready(split_graph, on_torch, graph_encoder=kind).encoder, shipped(kind).encoder
    )
    assert shipped(kind).graphs == ("wikispeedia", "goodreads")
    assert shipped(kind).annotations == "mined phrases"


def test_another_text_encoder_gets_its_own_pretraining(split_graph, text_encoder, ready):
    found = ready(split_graph, replace(text_encoder, name=MULTILINGUAL))
    assert "another text encoder" in found.notes[0]
    assert same_weights(found.encoder, ready(split_graph, pretraining="own").encoder)
    assert not same_weights(found.text_only, shipped("mlp").encoder)


def test_shipped_weights_are_not_used_where_they_saw_one_test_node(
    split_graph, text_encoder, ready, tmp_path, monkeypatch
):
    source = graph_of({"Trains": ["Steam engines cross the bridge. " * 4, "A night train. " * 9]})
    made = pretrain([source], text_encoder, kind="gcn", steps=1)
    made.save(tmp_path / "gcn")
    monkeypatch.setattr(pretrained, "shipped_path", tmp_path.joinpath)
    assert same_weights(ready(split_graph).encoder, made.encoder)
    texts = list(split_graph.texts)
    texts[split_graph.labelled_rows(Part.TEST)[0]] = source.texts[1].upper().replace(" ", "\n")
    found = ready(replace(split_graph, texts=texts))
    assert "have seen 1 of its nodes" in found.notes[0]
    assert not same_weights(found.encoder, made.encoder)


def test_a_kind_without_shipped_weights_gets_its_own_pretraining(split_graph, ready):
    assert "no weights are shipped" in ready(split_graph, graph_encoder="decoupled").notes[0]


@pytest.mark.parametrize(("source", "named"), [(None, "mined"), (Listed(PHRASES), "a list of 24")])
def test_the_paper_recipe_classifies_and_names_its_substitutions(source, named, split_graph):
    model = gcb.train(split_graph, recipe=PAPER, concepts=9, source=source)
    assert model.scores["test"].accuracy > 85
    fitted = model.bottleneck
    assert (len(fitted.concepts), len(fitted.predictor.layers)) == (9, 2)
    assert any(named in note and "the paper asks an LLM" in note for note in fitted.notes)
    assert any("annotated with mined phrases" in note for note in fitted.notes)


def test_the_paper_recipe_gives_the_concepts_and_scores_of_release_0_2(paper_model):
    assert set(paper_model.concepts) == {
        "tennis rackets", "vegetable soup", "roast chicken", "dark matter", "neutron stars",
        "runners", "galaxies", "basketball players", "solar flares",
    }  # fmt: skip
    assert [score.f1 for score in paper_model.scores.values()] == [100, 100]
