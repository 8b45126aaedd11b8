from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from gcb.graph.graph import Part
from gcb.graph.splits import hold_out, ready_to_train, training_view


@given(st.integers(0, 1000))
def test_each_class_is_split_60_20_20(graph, seed):
    distinct = replace(graph, texts=graph.ids)
    split = hold_out(distinct, seed).split
    for label in range(3):
        assert np.bincount(split[graph.labels == label]).tolist() == [0, 18, 6, 6]


@given(st.integers(0, 1000))
def test_identical_texts_stay_on_one_side(graph, seed):
    twins = replace(graph, texts=[f"text {row // 2}" for row in range(len(graph))])
    split = hold_out(twins, seed).split
    assert (split[0::2] == split[1::2]).all()
    assert set(split) == {Part.TRAIN, Part.VALIDATION, Part.TEST}


def test_training_sees_no_test_node_unused_label_or_test_only_class(graph):
    split = np.resize(np.array([1, 1, 2, 3, 0], np.int8), len(graph))
    labels = np.where(np.arange(len(graph)) == 3, 0, graph.labels + 1)
    given_graph = replace(graph, split=split, labels=labels, classes=("Aardvarks", *graph.classes))
    ready = ready_to_train(given_graph, 0)
    view = training_view(ready)
    assert ready.label(3) == "Aardvarks"
    assert view.classes == graph.classes
    assert view.ids == [node for node, part in zip(graph.ids, split, strict=True) if part != 3]
    assert (view.labels[view.split == Part.UNUSED] == -1).all()
    assert len(view.edges) == (split[graph.edges] != Part.TEST).all(axis=1).sum()
