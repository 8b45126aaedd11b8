import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import numpy as np
import pytest

from gcb.errors import GraphError
from gcb.graph.checks import require_trainable
from gcb.readers import named
from gcb.readers.reading import read_graph
from tests.readers.contents import links_of

DOWNLOADS = {
    "cora": [named.CORA_TEXTS, named.CORA_GRAPH],
    "citeseer": [named.CITESEER_TEXTS, named.CITESEER_CITATIONS],
}


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Stands in for the public host, serving `files` by their path."""
    state = SimpleNamespace(files={}, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path)
            self.send_response(200 if self.path in state.files else 404)
            self.end_headers()
            self.wfile.write(state.files.get(self.path, b""))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(named, "SERVER", f"http://127.0.0.1:{httpd.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GCB_HOME", str(tmp_path / "home"))
        monkeypatch.chdir(tmp_path)
        yield state
        httpd.shutdown()


def address(download):
    return f"/{download.repository}/{download.commit}/{download.path}"


def test_a_failed_or_altered_download_is_refused_and_not_kept(server, tmp_path):
    with pytest.raises(GraphError, match=r"cora cannot be downloaded .* answered 404"):
        read_graph("cora")
    server.files[address(named.CORA_TEXTS)] = b"<html>Please sign in</html>"
    with pytest.raises(GraphError, match="expected checksum"):
        read_graph("cora")
    assert not list((tmp_path / "home" / "data" / "cora").iterdir())


@pytest.fixture(scope="module")
def demo():
    return read_graph("demo")


def test_the_demo_is_a_trainable_graph_whose_links_follow_its_subjects(demo):
    require_trainable(demo)
    assert 1_200 < len(demo) < 1_600
    assert 1_700 < len(demo.edges) < 2_600
    assert len(demo.classes) == 11
    assert np.equal(*demo.labels[demo.edges].T).mean() > 0.8
    assert demo.label(demo.row("signal.butter")) == "Signal processing"
    assert frozenset(("signal.butter", "signal.buttord")) in links_of(demo)
    assert read_graph("demo").fingerprint == demo.fingerprint


def test_the_demo_texts_are_prose_that_does_not_name_the_module(demo):
    markup = re.compile(r"`|>>>|:math:|\\|\]_|Array API|As an instance of|scipy\.|\w+=(None|True)")
    assert [text for text in demo.documents if markup.search(text)] == []
    assert demo.texts[demo.row("special.erf")].startswith("Returns the error function")
    assert all(demo.texts)
