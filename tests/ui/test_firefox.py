import os

import pytest

from tests.ui.firefox import ENTER, PROGRAM, firefox
from tests.ui.usability import FAULTS, SIZES


@pytest.mark.skipif(not (PROGRAM or os.getenv("CI")), reason="Firefox is not installed")
def test_firefox_explains_intervenes_and_edits(server, model, quoting_node, tmp_path):
    def expect_verdict(explanation):
        tab.expect_text(".verdict", "".join(text for _, text in explanation.verdict.pieces()))

    concept = model.explain(quoting_node).reasons[0]
    with firefox(tmp_path) as tab:
        tab.open(f"{server}/?model=topics&node=n50")
        tab.click(".search input")
        tab.type(quoting_node + ENTER)
        expect_verdict(model.explain(quoting_node))
        tab.expect_visible(f"[data-shows={quoting_node}] .scatterlayer .point")

        tab.click(f'[role=switch][aria-label="{concept}"]')
        expect_verdict(model.explain(quoting_node, off=[concept]))
        tab.type(" ")  # the switch has kept the focus
        expect_verdict(model.explain(quoting_node))

        tab.click(".verdict .phrase")
        tab.expect_visible(".evidence mark")
        tab.click("button[data-takes-words]")
        tab.expect_visible("#dialog input:focus")
        tab.type("We then" + ENTER)
        edited = model.add_phrase(concept, "We then")
        tab.expect_text(".said strong", edited.history[-1].action)
        expect_verdict(edited.explain(quoting_node))

        for size in SIZES:
            tab.resize(*size)
            tab.expect(f"({FAULTS})()", [])
    assert not tab.errors
