"""The methods that GCB is compared with. Each is imported when used, as PyG is slow to load."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from gcb.experiments.protocols import ExperimentError
from gcb.graph.checks import require_single_labels

if TYPE_CHECKING:
    from gcb.arrays import Halves
    from gcb.concepts.concept import Concept
    from gcb.experiments.baselines.network import Network
    from gcb.experiments.baselines.training import FittedBaseline
    from gcb.graph.graph import Graph

# name: (title, module, class)
BASELINES = {
    "mlp": ("MLP", "mlp", "MLP"),
    "gcn": ("GCN", "message_passing", "GCN"),
    "gat": ("GAT", "message_passing", "GAT"),
    "sage": ("SAGE", "message_passing", "GraphSAGE"),
    "gt": ("GT", "message_passing", "GraphTransformer"),
    "dir-gnn": ("DIR-GNN", "dir_gnn", "DIRGNN"),
    "gib": ("GIB", "gib", "GIB"),
    "vgib": ("VGIB", "vgib", "VGIB"),
    "segnn": ("SEGNN", "segnn", "SEGNN"),
}


def network_named(name: str) -> "type[Network[Any]]":
    """The class of one of `BASELINES`, imported only now."""
    if name not in BASELINES:
        raise ExperimentError(f"There is no baseline {name!r}; choose from {', '.join(BASELINES)}.")
    _, module, network = BASELINES[name]
    found: type[Network[Any]] = getattr(import_module(f"{__name__}.{module}"), network)
    return found


def network_for(name: "str | type[Network[Any]]", graph: "Graph") -> "type[Network[Any]]":
    """The class of a named baseline or your own, unless it cannot learn this graph's labels."""
    network = network_named(name) if isinstance(name, str) else name
    if not network.learns_several:
        title = BASELINES[name][0] if isinstance(name, str) else name.__name__
        require_single_labels(graph, title)
    return network


def fit_baseline(
    name: "str | type[Network[Any]]",
    graph: "Graph",
    features: "Halves",
    seed: int,
    *,
    balanced: bool = True,
    facts: "Sequence[Concept] | None" = None,
) -> "FittedBaseline":
    """Train a named baseline, or your own Network, on the `training_view` of a graph.

    `graph` is `ready_to_train` and `features` are its nodes' text vectors. Without `facts`, it
    reads those that the graph's fact columns offer to the default recipe.
    """
    from gcb.experiments.baselines.training import train

    return train(network_for(name, graph), graph, features, seed, balanced=balanced, facts=facts)
