"""Where models, caches and the shipped assets live."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).parent
# A wheel carries app.py, pages/ and assets/ inside the package; a clone has them beside it.
APP_ROOT = _PACKAGE / "site" if (_PACKAGE / "site").is_dir() else _PACKAGE.parent
ASSETS = APP_ROOT / "assets"


def home_path() -> Path:
    """`GCB_HOME`, which need not exist."""
    return Path(os.environ.get("GCB_HOME") or platformdirs.user_data_dir("gcb")).expanduser()


def home_folder(*parts: str) -> Path:
    """A folder under `GCB_HOME`, made if missing. The home is private: it holds users' texts."""
    home = home_path()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = home.joinpath(*parts)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def model_path(given: str) -> Path:
    """A file, or else a model saved in the app."""
    path = Path(given)
    saved = home_folder("models") / f"{path.name}.gcb"
    return saved if not path.exists() and given == path.name and saved.is_file() else path
