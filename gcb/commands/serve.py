"""`gcb serve`: a model behind HTTP, until it is interrupted."""

import os
import socket
from argparse import Namespace
from contextlib import suppress

import uvicorn
from threadpoolctl import threadpool_limits

from gcb import progress
from gcb.addresses import is_loopback
from gcb.commands.arguments import model_path
from gcb.errors import GCBError
from gcb.model import load
from gcb.server import Rules, create_app

TOKEN_VARIABLE = "GCB_TOKEN"


def run(options: Namespace) -> None:
    """The port opens only once the model can answer."""
    rules = Rules(_token(options), options.max_rows, options.max_bytes)
    app = create_app(load(model_path(options.model)), rules)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False, ws="none"))
    # Requests' matrices are small, and BLAS's idle threads would take cores from the encoder.
    with _listening(options.address, options.port) as listener, threadpool_limits(1, "blas"):
        host = f"[{options.address}]" if ":" in options.address else options.address
        progress.note(f"Serving at http://{host}:{options.port}/predict; see /docs. Ctrl+C stops.")
        with suppress(KeyboardInterrupt):
            server.run([listener])


def _token(options: Namespace) -> str | None:
    token = os.environ.get(TOKEN_VARIABLE, "").strip()
    if options.token_file is not None:
        token = options.token_file.read_text("utf-8-sig", errors="replace").strip()
        if not token:
            raise GCBError(f"{options.token_file} is empty; put the token in it.")
    if not all("!" <= character <= "~" for character in token):
        raise GCBError("A token is one word of ASCII characters, as a header must carry it.")
    if not token and not is_loopback(options.address):
        raise GCBError(
            f"Other machines can reach {options.address!r}, so it needs a token: set "
            f"{TOKEN_VARIABLE} to a long random word, or name a --token-file."
        )
    return token or None


def _listening(address: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        listener = socket.create_server((address, port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise GCBError(
            f"Port {port} of {address} cannot be opened ({cause}); choose another --port or "
            "--address."
        ) from error
    # Connections inherit it. Without it, each answer's body would wait 40 ms for its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
