"""Several labels, typed links and columns, in figures and reports."""

import numpy as np
import pytest

import gcb
from gcb.views.changes import WHOLE_SETS, comparison_report, drift_report
from gcb.views.explanation_view import ExplanationView
from gcb.views.link_list import listed_links
from tests.ui.tracker import MARKUP_TYPE, tracker_frames, with_two_classes


@pytest.fixture(scope="module")
def explanation(tracker):
    return with_two_classes(tracker)


def test_each_given_class_lists_its_own_contributions(explanation):
    views = ExplanationView(explanation, lists_all=True).each_class()
    assert [view.looked_at for view in views] == explanation.given
    for view in views:
        own, against = view.groups.own, view.groups.others
        assert all(row.measured >= 0 for row in own)
        assert all(row.measured < 0 for row in against)
        total = explanation.class_contributions[:, view.looked_at].sum()
        assert sum(row.contribution for row in own + against) == pytest.approx(total, abs=1e-4)


def test_arrows_run_from_source_to_target(tracker):
    view = ExplanationView(tracker.explain("n40"))
    *_, arrows, nodes = view.figure["data"]
    points, ids = np.array([nodes["x"], nodes["y"]]).T, tracker.graph.ids
    drawn, ends = set(), np.array([arrows["x"], arrows["y"]]).T.reshape(-1, 2, 2)
    for start, head in ends:
        source = np.linalg.norm(points - start, axis=1).argmin()
        target = np.linalg.norm(start + 0.65 * (points - start) - head, axis=1).argmin()
        drawn.add(tuple(ids[row] for row in view.neighbourhood.rows[[source, target]]))
    assert drawn == {("n40", "n49"), ("n31", "n40"), ("n40", "n71"), ("n9", "n40")}


def test_a_neighbour_whose_link_counts_for_nothing_is_drawn_hollow(tracker):
    explanation = tracker.explain("n40")
    nodes = explanation.ego_net().data[-1]
    looks = zip(nodes.customdata[1:], nodes.marker.symbol[1:], nodes.hovertext[1:], strict=True)
    hollow = {go[1]: hover for go, symbol, hover in looks if symbol.endswith("-open")}
    assert set(hollow) == {"n9", "n71"}
    assert all("&lt;i&gt;see" in hover and "for nothing" in hover for hover in hollow.values())


def test_links_are_listed_by_type_and_direction(tracker):
    rows = {row.title: (row.links, row.percent) for row in listed_links(tracker.classified)}
    assert rows["One that it duplicates"] == rows["One that duplicates it"] == (180, 100)
    assert rows[f"{MARKUP_TYPE}, from it"] == (180, 0)


def test_a_column_is_quoted_from_its_cell(explanation):
    (source,) = ExplanationView(explanation).sources("priority is High")
    assert source.title == "Its column “priority”"
    assert [quote.context for quote in source.quotes] == [("", "High", "")]


def test_the_reports_cover_every_given_class(explanation):
    text, html = str(explanation), explanation._repr_html_()
    for name in explanation.prediction.split("; "):
        assert f"For {name}:" in text
    assert str(explanation.why(explanation.runner_up)) in text
    assert "  priority: High" in text
    assert "One that it duplicates; counts 100%" in text
    assert html.count('class="of-class"') == 2
    for page in (html, explanation.to_html()):
        assert "<i>see" not in page
        assert "<b>desk" not in page


def test_a_node_without_a_class_says_so(tracker):
    explanation = tracker.explain(text="zzz")
    for report in (str(explanation), explanation._repr_html_(), explanation.to_html()):
        assert "No class is given" in report


def test_drift_and_comparison_say_what_right_means_and_which_links_changed(tracker):
    columns = gcb.Columns(facts=tracker.facts)
    rows = gcb.Graph.from_frames(tracker_frames(40)[0], columns=columns)
    assert WHOLE_SETS in drift_report(tracker.drift(rows), 0.9)
    edited = tracker.set_link_weight("duplicates", 0.25, "in")
    report = comparison_report(tracker.compare(edited), ("a", "b"))
    assert WHOLE_SETS in report
    assert "100% →  25%  One that duplicates it" in report
    assert "One that it duplicates" not in report
