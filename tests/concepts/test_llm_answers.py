import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcb.concepts.llm.answers import concepts_in

FOUR = ["gibbs sampling", "3D vision", "musical themes", "k-means"]
AS_JSON = json.dumps({"summary": "Key concepts: none, some, few, many.", "concepts": FOUR})


def listed(pattern):
    return "\n".join(pattern.format(n=n, item=item) for n, item in enumerate(FOUR, 1))


@pytest.mark.parametrize(
    "answer",
    [
        AS_JSON,
        json.dumps(FOUR),
        f"Sure! Here it is:\n```json\n{AS_JSON}\n```\nAnything [else]?",
        f'<think>Perhaps ["wrong"]</think>{AS_JSON}',
        AS_JSON.replace('"]', '",]'),
        AS_JSON + " I hope [1] that helps.",
        '{"summary": "Small"}\n' + json.dumps({"concepts": FOUR}),
        repr({"concepts": FOUR}),
        json.dumps({"Key Concepts": [{"keywords": ["other"], "name": item} for item in FOUR]}),
        json.dumps({"result": {"keywords": [*FOUR, None, 7, "", "Gibbs Sampling"]}}),
        json.dumps({"concepts": ", ".join(FOUR)}),
        json.dumps({"concepts": dict.fromkeys(FOUR, "It fits")}),
        listed("{n}. {item}"),
        listed("{n}) {item}.").replace("\n", "\r\n"),
        listed("{item}"),
        "Here are the key concepts:\n\n" + listed("{n}. **{item}**: what it means, at length"),
        listed("• {item} - a gloss") + "\n\nThese concepts cover the graph.",
        "1. Summary:\n- two papers\n- one link\n2. Key concepts:\n" + listed("   - {item}"),
        "### Summary\n* two papers\n### Key Concepts and Themes\n" + listed("* {item}"),
        "1. The graph is small.\n2. **Concepts:** " + ", ".join(FOUR) + ".",
    ],
)
def test_every_way_of_listing_gives_the_same_concepts(answer):
    assert concepts_in(answer) == FOUR


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "I'm sorry, but I can't help with that.",
        "The graph shows papers on sampling, which cite each other, and little more than that.",
        '{"summary": "A graph", "concepts": []}',
        '{"error": "busy"}',
        '{\n"summary": "A graph",\n"concepts": []\n}',
        "<think>1. first\n2. second",
    ],
)
def test_prose_and_refusals_give_nothing(answer):
    assert concepts_in(answer) == []


@pytest.mark.parametrize("whole", [AS_JSON, listed("{n}. {item}") + "\n"])
def test_an_answer_cut_anywhere_keeps_only_finished_items(whole):
    kept = [concepts_in(whole[:end], cut_off=True) for end in range(len(whole) + 1)]
    assert all(found == FOUR[: len(found)] for found in kept)
    assert {len(found) for found in kept} >= {0, 1, 2, 3}


@given(st.lists(st.sampled_from([*'{}[]":,\n-', "1. ", "concepts", "é", " ", "\x1b"])).map("".join))
def test_any_answer_gives_printable_phrases(answer):
    assert all(phrase.strip() and phrase.isprintable() for phrase in concepts_in(answer))
