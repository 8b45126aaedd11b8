"""`gcb serve`, as a real process on loopback."""

import json
import re
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pandas as pd
import psutil
import pytest

from benchmarks import GCB
from benchmarks.serving import serving
from gcb.cli import main
from tests.serving.rows import next_month

TOKEN = "a-token-for-this-test"
LIMITS = ("--max-rows", "50", "--max-bytes", "20000")


@pytest.fixture(scope="module")
def server(model_file):
    with serving([*GCB, "serve", model_file, *LIMITS]) as running:
        yield running


def ask(server, body=None, path="/predict", **headers):
    body = json.dumps(body).encode() if isinstance(body, dict | list) else body
    with closing(HTTPConnection(server.address.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        is_json, content = "json" in response.getheader("content-type"), response.read()
        return response.status, json.loads(content) if is_json else content.decode("latin-1")


def test_answers_equal_those_of_predict(server, model_file, tmp_path):
    new = next_month(unseen=2)
    nodes = [
        {"id": node, "title": title, "text": f" {text}\u200b\r\n", "links": [f"m{row // 2}"]}
        for row, (node, title, text) in enumerate(zip(new.ids, new.titles, new.texts, strict=True))
    ]
    nodes[3]["links"] += ["n5", "nobody"]
    nodes[-1] |= {"id": 77, "title": None, "text": "NULL", "links": []}
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, nodes)))
    files = [model_file, tmp_path / "new.jsonl", "-o", tmp_path / "out.parquet"]
    assert main(["predict", *map(str, files), "--reasons"]) == 0
    status, answer = ask(server, {"nodes": nodes})
    assert status == 200
    found, expected = pd.DataFrame(answer["predictions"]), pd.read_parquet(files[-1])
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, atol=1e-4)
    assert answer["notes"] == ["Links to the model's own nodes: 1; to unknown ids: 1."]
    assert ask(server, {"nodes": []}) == (200, {"predictions": []})


def test_many_clients_each_get_their_own_answer(server):
    bodies = [{"nodes": [{"text": text, "links": ["n1"]}]} for text in next_month().texts]
    with ThreadPoolExecutor(16) as clients:
        together = list(clients.map(lambda body: ask(server, body), bodies))
    assert together == [ask(server, body) for body in bodies]
    assert {status for status, _ in together} == {200}
    assert not any("torch" in each.path for each in psutil.Process(server.pid).memory_maps())


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b'{"nodes": [', 400, "line 1 column"),
        (b"\xff\xfe", 400, "Invalid JSON"),
        (b'{"nodes": [{"text": "\\ud800"}]}', 400, "Invalid JSON"),
        (b"[" * 5000, 400, "Invalid JSON"),
        ([], 422, '"nodes"'),
        ({"rows": []}, 422, "nodes: Field required"),
        ({"nodes": [{"text": "a"}, {"text": 5}]}, 422, "nodes[1].text"),
        ({"nodes": [{"id": "a", "txt": "b"}]}, 422, 'nodes[0]: A node needs the field "text"'),
        ({"nodes": [{"text": "a", "links": "n1"}]}, 422, "nodes[0].links"),
        ({"nodes": [{"text": "a", "links": [None]}]}, 422, "nodes[0].links[0]"),
        ({"nodes": [{"text": "a", "links": [{"type": "x"}]}]}, 422, "nodes[0].links[0].id"),
        ({"nodes": [{"text": "a", "links": [{"id": 1, "weight": -1}]}]}, 422, "links[0].weight"),
        ({"nodes": [{"text": "a", "links": [{"id": 1, "direction": "up"}]}]}, 422, "[0].direction"),
        ({"nodes": [{"text": "a", "links": [{"id": 1, "kind": "x"}]}]}, 422, "links[0].kind"),
        ({"nodes": [{"text": "a", "facts": {"year": {"a": 1}}}]}, 422, "nodes[0].facts.year"),
        ({"nodes": [{"id": 1, "text": "a"}, {"id": "1", "text": "b"}]}, 422, "nodes[1].id"),
        ({"nodes": [{"text": "Das ist eine sehr gute Suppe mit frischem Brot."}]}, 422, "English"),
        ({"nodes": [{"text": "a"}] * 51}, 413, "50 rows"),
        ({"nodes": [{"text": "a" * 20_000}]}, 413, "20,000 bytes"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_refusal_names_its_cause(server, body, status, words):
    found, answer = ask(server, body)
    assert (found, words in answer["detail"]) == (status, True), answer


def test_a_large_body_is_refused_before_it_has_all_come(server):
    assert ask(server, b"{", **{"Content-Length": str(10**9)})[0] == 413
    assert ask(server, iter([b" " * 15_000] * 2))[0] == 413  # sent in chunks, with no length
    assert ask(server, path="/health") == (200, {"status": "ok"})


def test_the_openapi_page_needs_nothing_from_elsewhere(server):
    status, page = ask(server, path="/docs")
    files = re.findall(r'(?:src|href)="([^"]+)"', page)
    assert (status, len(files)) == (200, 3)
    assert all(file.startswith("/") and ask(server, path=file)[0] == 200 for file in files)
    described = ask(server, path="/openapi.json")[1]
    named = re.findall(r'"\$ref": "#/components/schemas/(\w+)"', json.dumps(described))
    assert {"Link", *named} <= described["components"]["schemas"].keys()
    body = described["paths"]["/predict"]["post"]["requestBody"]
    assert ask(server, body["content"]["application/json"]["example"])[0] == 200


def test_without_a_token_it_serves_only_this_machine(server, model_file, capsys, monkeypatch):
    listening = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
    assert ask(server, {"nodes": []}, Host="other.example")[0] == 403
    monkeypatch.delenv("GCB_TOKEN", raising=False)
    assert main(["serve", "no-such-model.gcb", "--address", "0.0.0.0"]) == 1
    assert "needs a token" in capsys.readouterr().err


def test_a_token_is_required_once_it_is_set(model, tmp_path):
    model.save(tmp_path / "bare.gcb", texts=False)
    body = {"nodes": [{"text": "Roast chicken with olive oil and tomato sauce."}]}
    with serving([*GCB, "serve", tmp_path / "bare.gcb"], {"GCB_TOKEN": TOKEN}) as server:
        assert ask(server, body)[0] == ask(server, body, Authorization="Bearer é")[0] == 401
        assert ask(server, body, Authorization=f"Bearer {TOKEN}")[0] == 200
        assert ask(server, path="/health")[0] == 200
        assert "token" in ask(server, path="/openapi.json")[1]["components"]["securitySchemes"]


def test_a_port_in_use_is_a_sentence(model_file, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["serve", str(model_file), "--port", str(taken.getsockname()[1])]) == 1
    assert "choose another --port" in capsys.readouterr().err


def test_explaining_a_stored_node_imports_nothing_heavy(model_file):
    script = f"""
import sys
from gcb.cli import main
assert main(["explain", {str(model_file)!r}, "n1"]) == 0
heavy = {{"torch", "pandas", "fastapi", "onnxruntime", "gcb.explain.textless"}}
assert not heavy & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
