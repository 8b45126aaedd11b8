import os
from argparse import Namespace

from streamlit.web.cli import main as streamlit

from gcb.commands.arguments import model_path
from gcb.folders import APP_ROOT
from gcb.ui import saved_models, settings


def run(options: Namespace) -> None:
    if options.model is not None:
        path = model_path(options.model).absolute()
        saved_models.load_shared(
            path
        )  # a bad file stops here, and a good one is ready for the browser
        os.environ[settings.MODEL_VARIABLE] = str(path)
    if writing := options.writing or ("off" if options.public_host else None):
        os.environ[settings.WRITING_VARIABLE] = writing
    streamlit(["run", str(APP_ROOT / "app.py"), *server_flags(options)], prog_name="streamlit")


def server_flags(options: Namespace) -> list[str]:
    """What differs from .streamlit/config.toml, which Streamlit finds beside app.py."""
    is_local = settings.is_loopback(options.address)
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
