"""No library reports usage. The checks come before the library starts, so nothing can be sent."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


def run(script, **variables):
    """Run without the opt-outs that importing gcb has set in this process."""
    kept = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    kept.pop("DO_NOT_TRACK", None)
    subprocess.run([sys.executable, "-c", script], env=kept | variables, check=True)


@pytest.mark.parametrize("entry", ["gcb.cli", "gcb.ui.training_worker"])
def test_onnxruntime_starts_with_its_telemetry_off(entry, text_encoder, tmp_path):
    from huggingface_hub import constants

    script = f"""
import os, sys

def guard(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

sys.addaudithook(guard)
import {entry}
from gcb.text.encoder import TextEncoder

TextEncoder.named().embed_typed(["lava"])
"""
    home = str(tmp_path)
    run(script, HOME=home, XDG_CACHE_HOME=home, HF_HUB_CACHE=constants.HF_HUB_CACHE)
    assert not list(tmp_path.rglob(".onnxruntime"))  # where it keeps a device id and its events


@pytest.mark.parametrize("first", ["gcb", "huggingface_hub.constants"])
def test_a_download_tells_the_hub_nothing_about_its_user(first, tmp_path):
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["User-Agent"]))
            self.send_error(404)

    script = f"""
import contextlib, {first}
from gcb.errors import EncoderError
from gcb.text.encoder_files import download_snapshot

with contextlib.suppress(EncoderError):
    download_snapshot("some/encoder", None, "torch")
"""
    with HTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        run(script, HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}", HF_HOME=str(tmp_path))
        hub.shutdown()
    [(path, agent)] = requests
    assert path.startswith("/api/models/some/encoder")
    assert "torch" not in agent


def test_the_app_never_asks_an_outside_service_for_its_address():
    run("""
import sys

def guard(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"{event} {arguments}")

from streamlit import net_util
from gcb.commands.app import keep_address_private

sys.addaudithook(guard)
keep_address_private()
assert net_util.get_external_ip() is None
""")
