"""Each recipe's implementation. They are slow to import, so that waits until one is used."""

from typing import TYPE_CHECKING

from gcb.bottleneck.embedded import EmbeddedGraph
from gcb.bottleneck.interface import Bottleneck
from gcb.bottleneck.recipes import QuotedRecipe, ResemblanceRecipe, TrainableRecipe
from gcb.errors import ModelError
from gcb.graph.checks import require_single_labels
from gcb.graph.graph import Graph

if TYPE_CHECKING:
    from gcb.training.trainer import Fitter, Trainer


def require_learnable(recipe: TrainableRecipe, graph: Graph) -> None:
    """Stop if the graph has several labels or facts, and the recipe cannot learn from them."""
    if not isinstance(recipe, QuotedRecipe):
        require_single_labels(graph, "The paper's recipe")
        if graph.facts:
            raise ModelError("Only the default recipe reads columns as concepts; use that one.")


def new_trainer(recipe: TrainableRecipe, embedded: EmbeddedGraph, seed: int) -> "Trainer":
    """For a graph that is `ready_to_train`."""
    if isinstance(recipe, QuotedRecipe):
        from gcb.training.labelling.refit import quoted_trainer

        return quoted_trainer(recipe, embedded, seed)
    from gcb.paper.trainer import PaperTrainer

    return PaperTrainer(recipe=recipe, embedded=embedded, seed=seed)


def fitter_of(model: Bottleneck, embedded: EmbeddedGraph) -> "Fitter":
    """What refits a model on its graph, after an edit."""
    fitter: Fitter
    if isinstance(model.recipe, ResemblanceRecipe):
        from gcb.paper.trainer import ResemblanceFitter

        fitter = ResemblanceFitter(recipe=model.recipe, embedded=embedded, seed=model.seed)
    else:
        fitter = new_trainer(model.recipe, embedded, model.seed)
    fitter.begin_editing(model)
    return fitter
