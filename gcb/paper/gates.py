"""The paper's selection: a sigmoid gate on each candidate, under an L1 penalty (section 3.3)."""

import torch
from torch import Tensor

from gcb.paper.mlp import STEPS, Layers, Scale, new_mlp, optimiser_of, prediction_loss
from gcb.training.examples import Examples

BETA = 3e-3
_LEARNING_RATE = 0.05


def bottleneck_loss(
    mlp: Layers, gate_logits: Tensor, activations: Tensor, labels: Tensor, beta: float
) -> Tensor:
    """CE(MLP(g ⊙ a), y) + β‖g‖₁ with g = sigmoid(gate_logits): equation 5, in place of 4."""
    gates = gate_logits.sigmoid()
    return prediction_loss(mlp, gates * activations, labels) + beta * gates.sum()


def learn_gates(activations: Tensor, examples: Examples, seed: int, beta: float = BETA) -> Tensor:
    """activations: (examples, candidates). Returns (candidates,) gates between 0 and 1."""
    train = activations[examples.train]
    train = Scale.of(train).standard(train)
    labels = torch.from_numpy(examples.train_labels)
    mlp = new_mlp(train.shape[1], examples.classes, seed)
    gate_logits = torch.zeros(train.shape[1], requires_grad=True)
    # The MLP's weights decay, or they would grow to undo any gate that is not quite shut.
    optimiser = optimiser_of(mlp)
    optimiser.add_param_group({"params": [gate_logits], "lr": _LEARNING_RATE, "weight_decay": 0})
    for _ in range(STEPS):
        optimiser.zero_grad()
        bottleneck_loss(mlp, gate_logits, train, labels, beta).backward()
        optimiser.step()
    return gate_logits.detach().sigmoid()


def rank_by_gates(activations: Tensor, examples: Examples, seed: int) -> list[int]:
    """The candidates' positions, widest gate first."""
    return learn_gates(activations, examples, seed).argsort(descending=True, stable=True).tolist()
