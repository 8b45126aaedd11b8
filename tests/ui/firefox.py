"""The system's Firefox, over WebDriver BiDi. Playwright drives only a build of its own."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager

from websockets.sync.client import connect

from benchmarks.serving import LAPTOP

PROGRAM = shutil.which("firefox-esr") or shutil.which("firefox")
ENTER = "\ue007"
_PATIENCE = 90  # seconds
# Without names it cannot reach its makers' services, and the app is opened by its number.
_PREFERENCES = 'user_pref("network.dns.disabled", true);'


class Tab:
    """Clicks and keys are the browser's own input events."""

    def __init__(self, socket):
        self._socket, self.errors = socket, []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        self._id = self._call("browsingContext.create", type="tab")["context"]
        self.resize(*LAPTOP)

    def resize(self, width, height):
        viewport = {"width": width, "height": height}
        self._call("browsingContext.setViewport", context=self._id, viewport=viewport)

    def open(self, address):
        self._call("browsingContext.navigate", context=self._id, url=address, wait="complete")

    def evaluate(self, script):
        answer = self._call(
            "script.evaluate",
            expression=f"JSON.stringify(({script}) ?? null)",
            target={"context": self._id},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def expect(self, script, wanted):
        deadline = time.monotonic() + _PATIENCE
        while (found := self.evaluate(script)) != wanted and time.monotonic() < deadline:
            time.sleep(0.1)
        assert found == wanted, found

    def expect_text(self, selector, text):
        self.expect(f"{_first(selector)}?.textContent.trim()", text)

    def expect_visible(self, selector):
        self.expect(f"{_first(selector)}?.checkVisibility()", True)

    def click(self, selector):
        self.expect_visible(selector)
        self.evaluate(f"{_first(selector)}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{_first(selector)}.getClientRects()[0]")
        x, y = int(box["x"] + box["width"] / 2), int(box["y"] + box["height"] / 2)
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def type(self, text):
        kinds = ("keyDown", "keyUp")
        self._perform("key", [{"type": kind, "value": key} for key in text for kind in kinds])

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._call("input.performActions", context=self._id, actions=[source])

    def _call(self, method, **parameters):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(_PATIENCE)))["type"] == "event":
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


def _first(selector):
    return f"document.querySelector({json.dumps(selector)})"


@contextmanager
def firefox(profile):
    """A tab of a new Firefox, which keeps its files in the folder `profile`."""
    (profile / "user.js").write_text(_PREFERENCES)
    command = [PROGRAM, "--headless", "--no-remote", "--profile", profile]
    with subprocess.Popen(
        [*command, "--remote-debugging-port", "0"], stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            address = next(line.split()[-1] for line in process.stderr if "ws://" in line)
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Tab(socket)
        finally:
            process.kill()
