from dataclasses import replace

import numpy as np
import pytest
import torch
from gcb.bottleneck.associations import Associations
from gcb.bottleneck.grounding import Grounding
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.functional import normalize

import gcb
from gcb.bottleneck import associations, grounding
from gcb.concepts.controls import number_tokens

sizes = st.integers(1, 40)


def units(count, seed, width=8):
    return normalize(torch.randn(count, width, generator=torch.Generator().manual_seed(seed)))


@pytest.fixture(scope="module")
def cora(shared_data):
    return gcb.train(gcb.read_graph(shared_data / "cora"), seed=100)


@given(sizes, sizes, st.booleans(), st.integers(0, 99))
def test_a_direction_depends_on_its_phrase_alone(nodes, mined, identical, seed):
    texts = units(1, seed).expand(nodes, -1) if identical else units(nodes, seed)
    ground, phrases = Grounding.learn(texts, texts, units(mined, seed + 1)), units(7, seed + 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grounding, "_BLOCK", 3)
        together = ground(phrases)
    assert together.isfinite().all()
    alone = torch.cat([ground(phrase[None]) for phrase in phrases])
    torch.testing.assert_close(together, alone, atol=1e-4, rtol=0)


@given(sizes, st.booleans(), st.integers(0, 99))
def test_associations_depend_on_one_text_alone_and_leave_a_blank_one_blank(nodes, identical, seed):
    texts = units(1, seed).expand(nodes, -1) if identical else units(nodes, seed)
    associate = Associations.learn(texts, units(nodes, seed + 1))
    new = torch.cat([units(6, seed + 2), torch.zeros(1, 8)]).half()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(associations, "_BLOCK", 3)
        together = associate(new).float()
    alone = torch.cat([associate(text[None]) for text in new]).float()
    torch.testing.assert_close(together, alone, atol=1e-3, rtol=0)
    assert together.norm(dim=1).tolist() == pytest.approx([1] * 6 + [0], abs=1e-2)


def test_a_text_gains_what_the_neighbours_of_similar_texts_say():
    axes = torch.eye(4)
    associate = Associations.learn(axes[[0] * 6 + [1] * 6], axes[[2] * 6 + [3] * 6])
    first, second = associate(axes[:2]).float()
    assert min(first[2], second[3]) > 0.2
    assert max(first[3], second[2]) < 0.01


def test_an_off_topic_text_gains_nothing_and_is_still_flagged(cora, text_encoder):
    texts = ["Whisk the eggs, then fold in the flour.", "Evolving programs by subtree crossover."]
    features = text_encoder.embed(texts)
    kept = (cora.classified.embedded.space.inputs(features) * features).sum(dim=1)
    assert kept[0] > 0.999
    assert kept[1] < 0.97
    assert [cora.explain(text=text).lacks_evidence for text in texts] == [True, False]


def test_no_label_reaches_an_activation(cora):
    graph = cora.graph
    relabelled = np.random.default_rng(0).permutation(graph.labels)
    # Without edges, labels have no say in the weight of a node's own text either.
    spaces = [
        gcb.train(replace(graph, labels=labels, edges=graph.edges[:0])).classified.embedded
        for labels in (graph.labels, relabelled)
    ]
    phrases = cora.classified.bottleneck.concepts
    first, second = (s.positions.activations(s.space.directions(phrases)) for s in spaces)
    assert torch.equal(first, second)


def test_a_concept_stays_nearer_to_its_own_phrase_than_to_any_other_concept(cora):
    fitted = cora.classified.bottleneck
    nearest = (fitted.directions @ fitted.concepts.vectors.T).argmax(dim=1)
    assert nearest.tolist() == list(range(len(fitted.concepts)))


def test_no_concept_is_present_in_most_nodes(cora):
    assert max(profile.active for profile in cora.profiles) < 0.5


def test_phrases_are_present_where_texts_are_about_them(cora, text_encoder):
    placed = cora.classified.embedded
    numbers = placed.space.directions(number_tokens(text_encoder, 0))
    assert (placed.positions.activations(numbers) > 0).float().mean() < 0.001
    assert cora.preview("wedding cakes").profile.active == 0
    strongest = cora.preview("speech recognition").strongest
    texts = [cora.graph.documents[cora.graph.row(firing.node)].lower() for firing in strongest]
    assert sum("speech" in text for text in texts) >= len(texts) / 2 > 0
