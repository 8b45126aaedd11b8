"""The paper's score of how well a candidate tells classes apart (equations 7 to 9)."""

from gcb.arrays import Floats, largest_first


def discriminative_scores(means: Floats) -> Floats:
    """A class's mean activation (equation 7) less the average of the others' (equation 8).

    means: (classes, candidates). Returns the same shape.
    """
    scores: Floats = means - (means.sum(axis=0) - means) / (len(means) - 1)
    return scores


def best_first(scores: Floats) -> list[int]:
    """Every class's best concept, then every class's second best, and so on (equation 9)."""
    return list(dict.fromkeys(largest_first(scores).T.ravel().tolist()))
