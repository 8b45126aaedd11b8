"""50,000 nodes. They repeat a few texts, each of which is embedded once."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import gcb
from gcb.graph.graph import UNLABELLED, undirected
from gcb.ui.background import LARGE_GRAPH
from gcb.ui.drafts import Draft
from gcb.ui.sitting import Sitting
from gcb.views.label_view import Question
from gcb.views.templates import macros
from tests.ui.actions import button, expect_node, expect_verdict, find, go_to
from tests.ui.test_label import expect_labels, press
from tests.ui.test_sitting import caught_up

HUB, LABELLED = "n0", 3000


@pytest.fixture(scope="module")
def large(graph):
    rows = np.arange(LARGE_GRAPH)
    copied, spokes = rows % len(graph), rows[3::9]
    links = [np.column_stack([rows[:-3], rows[3:]]), np.column_stack([spokes * 0, spokes])]
    repeated = replace(
        graph,
        ids=[f"n{row}" for row in rows],
        titles=[graph.titles[row] for row in copied],
        texts=[graph.texts[row] for row in copied],
        labels=np.where(rows < LABELLED, graph.labels[copied], UNLABELLED),
        edges=undirected(np.concatenate(links)),
    )
    return gcb.train(repeated, concepts=9)


def test_every_page_works_and_draws_only_a_part(server, open_page, large, gcb_home):
    def expect_a_small_page(ready):
        expect(page.locator(ready).first).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.locator(".gcb *").count() < 5000

    large.save(path := gcb_home / "models" / "large.gcb")
    try:
        page = open_page(f"{server}/?model=large&node=n49999")
        expect_node(page, "n49999")
        find(page, HUB)
        concept = large.explain(HUB).reasons[0]
        page.get_by_role("switch", name=concept, exact=True).click()
        expect_verdict(page, large.explain(HUB, off=[concept]))
        expect_a_small_page("[data-shows]")
        pages = {"Overview": ".matrix", "Concepts": ".phrases", "Models": ".models"}
        for title, ready in pages.items():
            go_to(page, title)
            expect_a_small_page(ready)
        go_to(page, "Leakage")
        expect(button(page, "Compute the curves")).to_be_visible()
        go_to(page, "Label")
        expect_a_small_page(".question")
        for key in "a2s":
            press(page, key)
        expect_labels(page, LABELLED + 2)
    finally:
        path.unlink()


def test_a_key_press_works_nothing_out_for_all_nodes(large, tmp_path):
    """Memory stands in for time: whatever is worked out for every node must be put somewhere."""
    draft = Draft(large, tmp_path / "large.gcb", "token")
    sitting, page, peaks = Sitting(draft), macros("label"), []
    for _ in range(3):
        caught_up(sitting)  # each refit gives a model that has worked out nothing for the page
        sitting.skipped |= {f"n{row}" for row in range(0, LARGE_GRAPH, 3)}  # all near the hub
        tracemalloc.start()
        sitting.answer(sitting.node, "Sport")
        page.queue(Question(draft.model.explain(sitting.node)), [], sitting, True)
        page.status(sitting, draft.model.scores["validation"], None, False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[-1] < 16 * LARGE_GRAPH  # an explanation has one number for each node
