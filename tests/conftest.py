import pytest
from hypothesis import settings

import gcb
from tests.samples import MARKUP_CONCEPTS, markup_graph, topic_graph
from tests.ui.tracker import tracker_model

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def gcb_home(tmp_path_factory):
    """Tests never touch the user's models or caches."""
    with pytest.MonkeyPatch.context() as patch:
        home = tmp_path_factory.mktemp("home")
        patch.setenv("GCB_HOME", str(home))
        yield home


@pytest.fixture(scope="session")
def text_encoder():
    from gcb.text.encoder import TextEncoder

    return TextEncoder.named()


@pytest.fixture(scope="session")
def graph():
    return topic_graph()


@pytest.fixture(scope="session")
def model(graph):
    return gcb.train(graph, concepts=9)


@pytest.fixture(scope="session")
def quoting_node(model):
    """A node of `model` that is classified by words of its own."""
    verdicts = ((node, model.explain(node).verdict) for node in model.graph.ids)
    return next(node for node, said in verdicts if said.reasons and "own" in said.reasons[0].place)


@pytest.fixture(scope="session")
def paper_model(graph):
    return gcb.train(graph, concepts=9, recipe="paper")


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "topics.gcb"
    model.save(path)
    return path


@pytest.fixture(scope="session")
def markup_model():
    """Every kind of name and text in it holds markup."""
    return gcb.train(markup_graph(), concept_list=MARKUP_CONCEPTS)


@pytest.fixture(scope="session")
def demo_model():
    return gcb.train(gcb.read_graph("demo"))


@pytest.fixture(scope="session")
def tracker():
    """It gives several labels, weighs typed links and reads a column."""
    return tracker_model()
