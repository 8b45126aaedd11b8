"""A chat-completions server on loopback, whose replies a test scripts."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.samples import TOPICS

KEY = "sk-test-0123456789abcdef"


def completion(content, finish_reason="stop"):
    message = {"role": "assistant", "content": content}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def failure(status, message):
    return status, {"error": {"message": message}}


def prompt_of(request):
    return request["messages"][-1]["content"]


def sensible(request):
    """The sample graph's phrases that the prompt shows, or those of the class that it asks for."""
    prompt = prompt_of(request)
    shown = [phrase for phrases in TOPICS.values() for phrase in phrases if phrase in prompt]
    asked = [phrase for name in TOPICS if f'category "{name}"' in prompt for phrase in TOPICS[name]]
    return completion(json.dumps({"summary": "Some notes.", "concepts": asked or shown}))


def one_in(count, request):
    """Picks the same requests in whatever order they arrive."""
    return hashlib.sha256(prompt_of(request).encode()).digest()[0] % count == 0


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.authorization = self.headers["Authorization"]
        self.server.header_names = [name.lower() for name in self.headers]
        status, reply = self.server.reply(request)
        is_page = isinstance(reply, str)
        body = (reply if is_page else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/html" if is_page else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def fake_llm(monkeypatch):
    """Point the environment at a new server, which has `requests` and a replaceable `reply`."""
    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.requests, server.reply = [], sensible
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
