"""Times GCB beside its peers: python -m benchmarks [PART...]"""

import os
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import GCB
from benchmarks.browsing import time_browsing, try_load
from benchmarks.commands import time_commands, time_training
from benchmarks.library import time_leakage, time_library
from benchmarks.serving import chromium
from benchmarks.synthetic import write_synthetic
from benchmarks.timing import DATA, HEADER, of_process

PARTS = ("training", "commands", "library", "browsing", "leakage", "load", "scale")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; by default all")
    parser.add_argument("--graphs", nargs="+", default=["cora", "arxiv_cs", "goodreads"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder for the models, reused by a later run")
    parser.add_argument("--text-encoder", help="for GCB and its peer in the training part")
    options = parser.parse_args()
    parts = options.parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")

    with TemporaryDirectory() as scratch, chromium() as browser:
        home = (options.keep or Path(scratch)).absolute()
        home.mkdir(exist_ok=True)
        os.environ["GCB_HOME"] = str(home)
        print(HEADER)
        for name in options.graphs if set(parts) != {"scale"} else ():
            folder = DATA / name  # an absolute path stands for itself
            model = home / f"{folder.name}.gcb"
            if "training" in parts:
                time_training(folder, model, home, encoder=options.text_encoder)
            elif not model.exists():
                of_process([*GCB, "train", folder, "-o", model], home)
            if "commands" in parts:
                time_commands(model, home)
            if "library" in parts:
                time_library(model)
            if "browsing" in parts:
                time_browsing(browser, model, with_peers=True)
            if "leakage" in parts and name == options.graphs[0]:
                time_leakage(model)
        for size in options.sizes if "scale" in parts else ():
            model = home / f"{size}.gcb"
            if not model.exists():
                time_training(write_synthetic(size, home / str(size)), model, home, with_peer=False)
            time_browsing(browser, model, with_peers=False)
        if "load" in parts:
            try_load(browser, home / f"{Path(options.graphs[0]).name}.gcb")


if __name__ == "__main__":
    main()
