from dataclasses import replace

import numpy as np

from gcb.explain.classes import class_scores, most_confused_pair, telling_apart
from gcb.explain.overview import Selection, confusion_matrix, select
from gcb.graph.graph import Part

COUNTS = np.array([[8, 1, 1], [3, 3, 0], [0, 0, 0]])


def test_precision_and_recall_put_the_weakest_class_first(model):
    tallies = np.array([COUNTS.diagonal(), COUNTS.sum(axis=1), COUNTS.sum(axis=0)])
    scores = [
        (s.name, s.precision, s.recall)
        for s in class_scores(model.classified.graph.classes, tallies)
    ]
    assert scores == [("Sport", 0, None), ("Cooking", 0.75, 0.5), ("Astronomy", 8 / 11, 0.8)]


def test_the_most_confused_pair_starts_with_the_class_that_suffers(model):
    assert most_confused_pair(model.classified, COUNTS) == ("Cooking", "Astronomy", 3, 1)
    assert most_confused_pair(model.classified, np.eye(3, dtype=int)) is None


def test_each_class_of_a_pair_is_told_by_its_own_concepts(model):
    sides = telling_apart(model.classified, "Astronomy", "Sport")
    assert [model.classified.speaks_for[side[0][0]] for side in sides] == [0, 2]
    assert all(0 < sum(share for _, share in side) < 1.001 for side in sides)


def test_the_matrix_and_its_lists_leave_out_unscored_nodes(model):
    unscored = np.zeros(len(model.graph), bool)
    unscored[model.graph.labelled_rows(Part.VALIDATION)[:4]] = True
    graph = replace(model.graph, unscored=unscored)
    classified = model.classified.with_graph(replace(model.classified.embedded, graph=graph))
    scored = classified.scores[Part.VALIDATION].nodes
    assert confusion_matrix(classified).sum() == scored
    assert len(select(classified, Selection(scored=True))) == scored
    assert len(select(classified, Selection())) == scored + 4
