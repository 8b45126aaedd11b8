"""Node classification through a few dozen readable concepts.

graph = gcb.read_graph("papers/")
model = gcb.train(graph)
model.explain("31336")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gcb.api import main_concepts, train
    from gcb.errors import GCBError
    from gcb.experiments.evaluation import evaluate
    from gcb.explain.overview import Selection
    from gcb.explanation import Explanation
    from gcb.graph.graph import Graph
    from gcb.model import Model, load
    from gcb.readers.columns import Columns
    from gcb.readers.reading import read_graph

__all__ = [
    "Columns", "Explanation", "GCBError", "Graph", "Model", "Selection",
    "evaluate", "load", "main_concepts", "read_graph", "train",
]  # fmt: skip

# Both libraries report usage to their makers unless told otherwise before they are imported.
# Child processes inherit this.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")

# Imported at first use, so that `gcb --help` does not wait for NumPy.
_HOMES = {
    "Columns": "readers.columns",
    "Explanation": "explanation",
    "GCBError": "errors",
    "Graph": "graph.graph",
    "Model": "model",
    "Selection": "explain.overview",
    "evaluate": "experiments.evaluation",
    "load": "model",
    "main_concepts": "api",
    "read_graph": "readers.reading",
    "train": "api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'gcb' has no attribute {name!r}")
    return getattr(import_module(f"gcb.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
