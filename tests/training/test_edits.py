import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gcb

EDITS = [
    lambda m: m.set_gate(m.concepts[0], 0.25),
    lambda m: m.add_concept(f"comets {len(m.history)}"),
    lambda m: m.remove_concept(m.concepts[-1]),
    lambda m: m.reword_concept(m.concepts[1], f"baking {len(m.history)}"),
    lambda m: m.resize(len(m.concepts) + 2),
    lambda m: m.resize(len(m.concepts) - 1),
]


def contribution(model, node, concept):
    explanation = model.explain(node)
    return explanation.class_contributions[model.concepts.index(concept)]


@settings(max_examples=10)
@given(st.integers(0, 89))
def test_a_half_gate_halves_a_contribution_also_after_a_refit(model, row):
    node = f"n{row}"
    concept = model.explain(node).concepts[0].name
    halved = model.set_gate(concept, 0.5)
    for open_, gated in ((model, halved), (model.add_concept("tea"), halved.add_concept("tea"))):
        whole = contribution(open_, node, concept)
        assert whole.any()
        assert np.allclose(contribution(gated, node, concept), whole / 2)


@settings(max_examples=12)
@given(st.lists(st.sampled_from(EDITS), min_size=1, max_size=3))
def test_undo_and_redo_restore_exactly(model, edits):
    versions = [model]
    for edit in edits:
        versions.append(edit(versions[-1]))
    current = versions[-1]
    for step, expected_versions in (("undo", versions[-2::-1]), ("redo", versions[1:])):
        for expected in expected_versions:
            current = getattr(current, step)()
            assert current.history == expected.history
            assert current.predict(activations=True).equals(expected.predict(activations=True))
    assert not current.undo().set_gate(model.concepts[2], 0.1).undone


def test_a_papers_concept_is_always_the_phrase_it_embeds(paper_model, text_encoder):
    edited = model = paper_model
    for edit in EDITS:
        edited = edit(edited)
    assert np.array_equal(edited.bottleneck.vectors, text_encoder.embed_typed(edited.concepts))
    assert edited.classified.embedded is model.classified.embedded


def test_raising_k_keeps_earlier_edits(model):
    gone = model.concepts[0]
    edited = model.remove_concept(gone).add_concept("comets").set_gate("comets", 0.5)
    grown = edited.resize(len(edited.concepts) + len(edited.rejected))
    assert grown.concepts[: len(edited.concepts)] == edited.concepts
    assert gone not in grown.concepts
    assert grown.gates["comets"] == 0.5


def test_history_counts_what_was_fixed_and_broken_on_validation(model):
    edited = model
    for concept in model.concepts:
        before, edited = edited, edited.set_gate(concept, 0, note="why")
        was, now = (m.select(gcb.Selection(misclassified=True))["id"] for m in (before, edited))
        fixed, broken = edited.fixed_and_broken()
        assert (set(fixed), set(broken)) == (set(was) - set(now), set(now) - set(was))
        last = edited.history[-1]
        assert (last.fixed, last.broken, last.note) == (len(fixed), len(broken), "why")
        assert last.after == edited.scores["validation"].f1
    assert edited.history[-1].after < edited.history[0].before


def test_a_preview_shows_the_nodes_but_never_test_nodes(model):
    strongest = [firing.node for firing in model.preview("galaxies").strongest]
    assert model.explain(strongest[0]).label == "Astronomy"
    assert not set(strongest) & set(model.select(gcb.Selection("test"))["id"])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda m: m.add_concept(m.concepts[0].upper()), "already has"),
        (lambda m: m.add_concept("  "), "1 to 10 words"),
        (lambda m: m.set_gate(m.concepts[0], 1.5), "between 0 and 1"),
        (lambda m: m.resize(0), "from 1 to"),
        (lambda m: (one := m.resize(1)).remove_concept(one.concepts[0]), "at least one"),
        (lambda m: m.undo(), "no edit to undo"),
    ],
)
def test_bad_edits_are_refused(model, edit, message):
    with pytest.raises(gcb.GCBError, match=message):
        edit(model)
