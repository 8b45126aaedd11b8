"""Remake the weights in assets/encoders: python -m benchmarks.shipped_encoders [KIND]..."""

import argparse
from pathlib import Path

from gcb.paper.pretrain import pretrain
from gcb.paper.pretrained import shipped_path
from gcb.readers.reading import read_graph
from gcb.text.encoder import TextEncoder

SOURCES = ("wikispeedia", "goodreads")
KINDS = ("gcn", "gat", "gt", "mlp")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=KINDS)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    graphs = [read_graph(arguments.data / name) for name in SOURCES]
    for kind in arguments.kinds:
        # Mined phrases for both: Goodreads' keywords give its labels away.
        pretrained = pretrain(graphs, TextEncoder.named(), kind=kind, annotations="mined")
        pretrained.save(shipped_path(kind))
        print(f"{shipped_path(kind).name}: {pretrained}")


if __name__ == "__main__":
    main()
