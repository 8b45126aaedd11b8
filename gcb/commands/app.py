"""`gcb app`: start Streamlit's server in this process."""

import os
import runpy
import sys
from argparse import Namespace
from functools import cache

from gcb.addresses import is_loopback
from gcb.commands.arguments import model_path
from gcb.folders import APP_ROOT
from gcb.ui import saved_models, settings


def run(options: Namespace) -> None:
    """Serve the app until it is interrupted."""
    if options.model is not None:
        path = model_path(options.model).absolute()
        saved_models.load_shared(
            path
        )  # a bad file stops here, and a good one is ready for the browser
        os.environ[settings.MODEL_VARIABLE] = str(path)
    if writing := options.writing or ("off" if options.public_host else None):
        os.environ[settings.WRITING_VARIABLE] = writing
    keep_address_private()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *server_flags(options)]
    runpy.run_module("streamlit", run_name="__main__")


def keep_address_private() -> None:
    """Stop Streamlit from asking an outside service for this machine's address.

    It does so whenever a page of another origin opens its socket, and no option prevents that.
    """
    from streamlit import net_util

    net_util.get_external_ip = cache(lambda: None)


def server_flags(options: Namespace) -> list[str]:
    """What differs from .streamlit/config.toml, which Streamlit finds beside app.py."""
    is_local = is_loopback(options.address)
    hosts = [
        "localhost",
        "127.0.0.1",
        options.public_host or (options.address if is_local else "*"),
    ]
    # Without a browser address, Streamlit asks an outside service for this machine's.
    shown = "localhost" if options.address in ("0.0.0.0", "::") else options.address
    flags = [f"--server.address={options.address}", f"--browser.serverAddress={shown}"]
    flags += [f"--server.allowedHosts={host}" for host in hosts]
    if options.port:
        flags.append(f"--server.port={options.port}")
    if not is_local:
        flags.append("--server.headless=true")
    return flags
