"""The real path against a real server. Opt in with GCB_TEST_SERVED_LLM=1; it takes minutes."""

import os
import re
import socket
import subprocess
import sys
import time

import pytest

from gcb.concepts.llm import LLMSource
from gcb.errors import ConceptError
from gcb.graph.splits import ready_to_train, training_view

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

pytestmark = pytest.mark.skipif(
    not os.environ.get("GCB_TEST_SERVED_LLM"),
    reason="set GCB_TEST_SERVED_LLM=1 and install transformers[serving]",
)


@pytest.fixture
def served(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", MODEL]
    with subprocess.Popen([*command, "--host", "127.0.0.1", "--port", str(port)]) as process:
        try:
            while not listening(port):
                assert process.poll() is None, "transformers serve did not start"
                time.sleep(1)
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.delenv("OPENAI_API_KEY", raising=False)
            yield
        finally:
            process.kill()


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_small_served_model_is_asked_once_and_its_yield_is_stated(served, graph, capsys):
    view = training_view(ready_to_train(graph, 0))
    source = LLMSource(MODEL, "Short notes on hobbies.", instances_per_class=1, answer_tokens=120)
    assert source.estimate(view, 0).requests == 6
    # So small a model is at the edge of "too little", and which side varies with the processor.
    try:
        concepts = source.propose(view, 0)
    except ConceptError as error:
        said = str(error)
    else:
        said = capsys.readouterr().err
        assert f"gave {len(concepts)} distinct" in said
    usable = re.search(r"in ([1-6]) usable answers to 6 requests", said)
    assert usable, said
    assert source.estimate(view, 0).cached >= int(usable[1])
