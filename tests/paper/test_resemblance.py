"""The arithmetic that the default models of formats 1 and 2 still need."""

import numpy as np
import pytest
import torch

import gcb
from gcb.arrays import unit
from gcb.paper import resemblance
from gcb.paper.encoders.decoupled import DecoupledGCN
from gcb.paper.encoders.graph_encoder import Encoding
from tests.samples import TOPICS
from tests.storage.files import FORMATS


@pytest.fixture(scope="module")
def space():
    return gcb.load(FORMATS / "2-default.gcb").bottleneck.space


@pytest.fixture(scope="module")
def vectors(text_encoder):
    return text_encoder.embed([*TOPICS["Cooking"], ""])


def test_the_floor_is_a_quantile_of_the_reference_cosines_and_never_negative():
    reference = torch.tensor([[0.5, 0.1, 0.9, 0.3, 0.7]]).T
    space = resemblance.ResemblanceSpace(
        DecoupledGCN(1), reference=reference, floor_quantile=0.75, associations=None, grounding=None
    )
    positions = space.place(Encoding(torch.tensor([[1.0], [-1.0], [0.0]])))
    assert positions.floors.tolist() == pytest.approx([0.7, 0, 0])
    assert positions.activations(reference.numpy())[0] == pytest.approx([0, 0, 0.2, 0, 0])


def test_a_direction_depends_on_its_phrase_alone(space, vectors):
    phrases = unit(vectors)
    alone = np.vstack([space.directions(phrase[None]) for phrase in phrases])
    assert np.isfinite(alone).all()
    np.testing.assert_allclose(space.directions(phrases), alone, atol=1e-4)


def test_associations_depend_on_one_text_alone_and_leave_a_blank_one_blank(
    space, vectors, monkeypatch
):
    alone = torch.cat([space.inputs(text[None]) for text in vectors]).float()
    monkeypatch.setattr(resemblance, "_TEXTS_AT_ONCE", 3)
    torch.testing.assert_close(space.inputs(vectors).float(), alone, atol=1e-3, rtol=0)
    assert alone.norm(dim=1).tolist() == pytest.approx([1] * 8 + [0], abs=1e-2)
