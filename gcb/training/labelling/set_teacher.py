"""As `teacher`, where a node may have any number of classes."""

import numpy as np

from gcb.arrays import Floats, Mask, sigmoid
from gcb.training.labelling.teacher import Names


def guessed_chances(points: Floats, names: Names, labels: Mask, is_asked: Mask) -> Floats:
    """(examples, classes) probabilities, from (examples, width) unit vectors.

    labels, is_asked: (training nodes, classes). Those nodes come first among the examples.
    """
    known = np.vstack([points[: len(labels)], names.vectors])
    answers = np.vstack([labels, names.targets])
    gram = known.T @ known + np.eye(points.shape[1], dtype=np.float32)
    scores = points @ np.linalg.solve(gram, known.T @ (answers - answers.mean(axis=0)))
    chances = sigmoid(3 * scores / scores.std() - 6)
    chances[: len(labels)][is_asked] = labels[is_asked]
    return chances
