"""A person who always knows the answer."""

from dataclasses import replace

import numpy as np

from gcb.graph.graph import strata
from tests.samples import TOPICS, topic_graph


def several_topics(per_class=70):
    """Each node is labelled with every topic that it mentions."""
    graph = topic_graph(per_class)
    sets = np.array(
        [[any(p in text for p in phrases) for phrases in TOPICS.values()] for text in graph.texts]
    )
    return replace(graph, labels=strata(sets), label_sets=sets)


def unlabelled(graph):
    return graph.without_labels(np.ones(len(graph), bool)).with_classes(
        (), [-1] * len(graph.classes)
    )


def answers(truth, ids):
    return {node: truth.label(truth.row(node)) for node in ids}


def labelled(model, truth, count):
    return model.with_labels(answers(truth, model.to_label(count)))


def accuracy(model, truth):
    return np.mean(model.predict().prediction == list(map(truth.label, range(len(truth)))))
