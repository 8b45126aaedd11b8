import pytest

import gcb
from tests.labelling.simulation import unlabelled
from tests.samples import topic_graph


@pytest.fixture(scope="session")
def truth():
    return topic_graph(per_class=70)


@pytest.fixture(scope="session")
def named(truth):
    """Trained from the names of the classes alone."""
    return gcb.train(unlabelled(truth), classes=list(truth.classes), concepts=15)
