import gc
import subprocess
import sys
import weakref
from dataclasses import replace

import numpy as np
import pytest

import gcb
from gcb import progress
from gcb.bottleneck.recipes import RECIPES
from gcb.text.encoder import MULTILINGUAL
from tests.samples import new_nodes

GERMAN = {
    "Sterne": ["schwarze Löcher", "ferne Galaxien", "das Teleskop", "die Planeten"],
    "Küche": ["frisches Brot", "die Tomatensoße", "das Olivenöl", "den Apfelkuchen"],
}


def test_the_same_input_gives_the_same_file(graph, model_file, tmp_path):
    gcb.train(graph, concepts=9).save(tmp_path / "again.gcb")
    assert (tmp_path / "again.gcb").read_bytes() == model_file.read_bytes()


def test_predicting_the_own_graph_again_changes_nothing(model, graph):
    assert model.predict(graph, activations=True).equals(model.predict(activations=True))


def test_a_new_node_does_not_depend_on_unrelated_rows_or_their_order(model, graph):
    def result(texts, links):
        frame = model.predict(new_nodes(graph, texts, links), activations=True).set_index("id")
        return frame.loc["new comets"].drop("prediction").tolist()

    linked = result(["comets"], [("comets", "n1")])
    assert result(["soup", "comets", "golf"], [("comets", "n1")]) == pytest.approx(linked, abs=1e-5)
    alone = result(["comets"], [])
    assert result(["soup", "comets"], [("soup", "n1")]) == pytest.approx(alone, abs=1e-5)
    assert alone != pytest.approx(linked, abs=1e-3)


def test_retraining_on_all_labels_keeps_an_edited_list(model, graph):
    edited = model.add_concept("astronomy").set_gate("astronomy", 0.5)
    again = gcb.train(graph, keep=edited, all_labels=True)
    assert again.gates == edited.gates
    assert again.scores == {}
    assert len(again.select(gcb.Selection("train"))) == len(graph)


def test_nodes_that_chose_kept_concepts_never_become_test_nodes(paper_model, graph):
    again = gcb.train(graph, keep=paper_model, seed=5)
    assert (again.graph.split == paper_model.graph.split).all()
    assert again.classified.bottleneck.recipe.name == "paper"
    flipped = replace(graph, split=(4 - paper_model.graph.split).astype(np.int8))
    again = gcb.train(flipped, keep=paper_model)
    assert "test" not in again.scores
    assert "54 test nodes that helped to choose the kept concepts" in again.notes[-1]


@pytest.mark.parametrize("which", ["demo_model", "paper_model"])
def test_a_guess_is_exported_without_confidence(which, graph, request):
    model = request.getfixturevalue(which)
    texts = ["", "My mortgage lender has not replied to the divorce lawyer."]
    for text, confidence in zip(
        texts, model.predict(new_nodes(graph, texts))["confidence"], strict=True
    ):
        assert confidence < 1.6 / len(model.classes)
        assert confidence == pytest.approx(model.explain(text=text).confidence, abs=1e-5)


def test_an_untrained_encoder_is_named_in_the_notes(graph):
    model = gcb.train(graph, recipe=replace(RECIPES["paper"], pretraining="none"), concepts=3)
    assert "was not pretrained" in model.notes[0]


def test_other_objects_are_told_how_to_become_graphs():
    with pytest.raises(gcb.GCBError, match="from_pyg"):
        gcb.train({"raw_texts": []})


def test_a_list_replaces_only_the_candidates(model, graph):
    listed = gcb.train(graph, concept_list=["galaxies", "soup", "tennis"])
    assert set(listed.concepts) == {"galaxies", "soup", "tennis"}
    assert np.array_equal(listed.bottleneck.phrase_centre, model.bottleneck.phrase_centre)


def test_german_gets_the_multilingual_encoder_or_a_refusal(model, graph):
    texts = [
        f"Wir sprechen heute über {first} und danach auch über {second}."
        for topics in GERMAN.values()
        for first in topics
        for second in topics
    ]
    german = new_nodes(graph, texts)
    with pytest.raises(gcb.GCBError, match="reads only English"):
        model.predict(german)
    trained = gcb.train(replace(german, labels=np.repeat([0, 1], 16), classes=tuple(GERMAN)))
    assert trained.classified.bottleneck.text_encoder.name == MULTILINGUAL
    assert trained.explain(text="Ein Rezept für Brot mit Öl").prediction == "Küche"


def test_caches_do_not_keep_a_discarded_model_alive(model_file):
    loaded = gcb.load(model_file)
    loaded.explain("n1").to_html()
    loaded.select(gcb.Selection())
    arrays = weakref.ref(loaded.classified.embedded)
    del loaded
    gc.collect()
    assert arrays() is None


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import gcb, gcb.cli; gcb.cli.parser()", "torch numpy pandas streamlit"),
        (
            "import gcb, app; gcb.load(sys.argv[1]).explain('n1', text='soup').to_html()",
            "torch sentence_transformers sklearn openai gcb.experiments.baselines.training",
        ),
        (
            "import gcb; m = gcb.load(sys.argv[1]); m.predict(); m.predict(m.graph); "
            "m.explain('n1').to_dict(); m.add_phrase(m.concepts[0], 'comets'); gcb.train(m.graph)",
            "torch sentence_transformers sklearn openai streamlit",
        ),
        (
            "from gcb.cli import main; assert main(['explain', sys.argv[1], 'n1']) == 0",
            "torch onnxruntime pandas streamlit scipy.optimize",
        ),
    ],
)
def test_only_what_is_used_is_imported(model_file, code, unwanted):
    script = f"import sys; {code}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, model_file], text=True).split()
    assert not set(loaded) & set(unwanted.split())


def test_training_names_the_listed_concepts_that_no_node_shows(graph):
    with progress.reporting_to(notes := progress.Notes()):
        gcb.train(graph, concept_list=["galaxies", "soup", "tennis"])
        assert not notes.said
        gcb.train(graph, concept_list=["galaxies", "soup", "tennis", "tax law"])
    assert notes.said[0].startswith("No node shows")
    assert notes.said[0].endswith(": “tax law”.")
