"""What a graph must have to be trained on. Reading asks less, since prediction needs less."""

import numpy as np

from gcb.errors import GraphError
from gcb.graph.graph import UNLABELLED, Graph


def require_trainable(graph: Graph) -> None:
    """Stop, with the cause and the remedy, if training on `graph` would be meaningless."""
    if len(np.unique(graph.labels[graph.labels != UNLABELLED])) < 2:
        raise GraphError(f"{graph.name} needs labelled nodes of at least two classes.")
