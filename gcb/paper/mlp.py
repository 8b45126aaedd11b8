"""The paper's predictor: an MLP on the selected concepts' activations (section 3.4)."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from gcb.bottleneck.predictor import Predictor
from gcb.training.examples import Examples

HIDDEN = 64
STEPS = 200
LEARNING_RATE = 0.01
WEIGHT_DECAY = 5e-3

Layers = tuple[tuple[Tensor, Tensor], ...]  # a `Predictor` while it is trained


@dataclass(frozen=True, eq=False)
class Scale:
    """Cosines vary little around a large mean, so an MLP is trained on standardised ones."""

    mean: Tensor
    deviation: Tensor

    @classmethod
    def of(cls, activations: Tensor) -> Self:
        """Fitted to (nodes, concepts) activations."""
        mean = activations.mean(dim=0)
        return cls(mean, (activations - mean).square().mean().sqrt().clamp(min=1e-6))

    def standard(self, activations: Tensor) -> Tensor:
        """(nodes, concepts), centred and scaled."""
        return (activations - self.mean) / self.deviation

    def folded_into(self, mlp: Layers) -> Predictor:
        """The same function, of plain activations."""
        (weights, bias), *later = mlp
        weights = weights / self.deviation
        layers = ((weights, bias - self.mean @ weights), *later)
        return Predictor(tuple((w.numpy(), b.numpy()) for w, b in layers))


def new_mlp(inputs: int, classes: int, seed: int) -> Layers:
    """An untrained MLP whose tensors take gradients."""
    generator = torch.Generator().manual_seed(seed)

    def layer(rows: int, columns: int) -> tuple[Tensor, Tensor]:
        weights = (2 * torch.rand(rows, columns, generator=generator) - 1) / rows**0.5
        return weights.requires_grad_(), torch.zeros(columns, requires_grad=True)

    return layer(inputs, HIDDEN), layer(HIDDEN, classes)


def optimiser_of(mlp: Layers) -> torch.optim.Optimizer:
    """Adam, with weight decay."""
    tensors = [tensor for layer in mlp for tensor in layer]
    return torch.optim.Adam(tensors, LEARNING_RATE, weight_decay=WEIGHT_DECAY)


def prediction_loss(mlp: Layers, activations: Tensor, labels: Tensor) -> Tensor:
    """Mean cross-entropy, with every node weighing the same (equation 6)."""
    (first, bias), (second, offset) = mlp
    return cross_entropy((activations @ first + bias).relu() @ second + offset, labels)


def fit_mlp(activations: Tensor, examples: Examples, seed: int) -> Predictor:
    """The MLP at the step of lowest validation loss, or the last step without validation nodes.

    activations: (examples, concepts).
    """
    scale = Scale.of(activations[examples.train])
    train = scale.standard(activations[examples.train])
    validation = scale.standard(activations[examples.validation])
    mlp = new_mlp(activations.shape[1], examples.classes, seed)
    optimiser = optimiser_of(mlp)
    best, lowest = mlp, torch.inf
    for _ in range(STEPS):
        optimiser.zero_grad()
        prediction_loss(mlp, train, torch.from_numpy(examples.train_labels)).backward()
        optimiser.step()
        now = tuple((w.detach().clone(), b.detach().clone()) for w, b in mlp)
        labels = torch.from_numpy(examples.validation_labels)
        loss = float(prediction_loss(now, validation, labels)) if len(labels) else 0.0
        if loss <= lowest:
            best, lowest = now, loss
    return scale.folded_into(best)
