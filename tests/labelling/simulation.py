"""A person who always knows the answer."""

from dataclasses import replace

import numpy as np


def unlabelled(graph):
    return replace(graph, labels=np.full(len(graph), -1), classes=())


def answers(truth, ids):
    return {node: truth.label(truth.row(node)) for node in ids}


def labelled(model, truth, count):
    return model.with_labels(answers(truth, model.to_label(count)))


def accuracy(model, truth):
    return np.mean(model.predict().prediction == [truth.classes[at] for at in truth.labels])
