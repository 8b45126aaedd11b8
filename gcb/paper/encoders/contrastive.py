"""Contrastive concept–graph pretraining (equations 1 and 2). Nothing here can read a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from gcb import progress
from gcb.graph.graph import Rows, adjacency_of
from gcb.graph.instances import Instance, perturbed
from gcb.paper.encoders.graph_encoder import GraphEncoder
from gcb.paper.encoders.registry import frozen, new_encoder
from gcb.text.device import best_device

TEMPERATURE = 0.07
VIEWS = 10
STEPS = 200
_VIEWS_PER_STEP = 2
_BATCH = 128
_LEARNING_RATE = 1e-3


@dataclass(frozen=True, eq=False)
class Annotated:
    """An instance as the encoders see it, with the concepts that it shows."""

    instance: Instance
    features: Tensor  # (the instance's nodes, width)
    concepts: Tensor  # (concepts, width), of unit length


def pair_losses(views: Tensor, concepts: Tensor, owners: Tensor) -> Tensor:
    """InfoNCE of every positive pair, against all the concepts of the batch (equation 1).

    views: (instances, views, width). concepts: (concepts, width), each belonging to the instance
    that `owners` names. All are of unit length. Returns (concepts, views).
    """
    logits = views @ concepts.T / TEMPERATURE
    positive = logits[owners, :, torch.arange(len(owners))]
    return logits.logsumexp(dim=2).index_select(0, owners) - positive


def set_to_set_loss(views: Tensor, concepts: Tensor, owners: Tensor) -> Tensor:
    """Equation 2 for one batch, divided by its number of positive pairs."""
    return pair_losses(views, concepts, owners).mean()


def train_encoder(
    kind: str, annotated: Sequence[Annotated], seed: int, steps: int = STEPS
) -> GraphEncoder:
    """A new encoder of this kind, aligned with the frozen text encoder and then frozen itself."""
    device, random = best_device(), np.random.default_rng(seed)
    encoder = new_encoder(kind, annotated[0].features.shape[1], seed).to(device)
    views = [[perturbed(item.instance, random) for _ in range(VIEWS)] for item in annotated]
    optimiser = torch.optim.Adam(encoder.parameters(), _LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    with progress.stage(f"Pretraining the {encoder.title}", steps) as advance:
        for _ in range(steps):
            chosen = random.permutation(len(annotated))[:_BATCH]
            drawn = [
                (annotated[index].features, views[index][view])
                for index in chosen
                for view in random.permutation(VIEWS)[:_VIEWS_PER_STEP]
            ]
            centres = _encode_centres(encoder, drawn, device).unflatten(0, (len(chosen), -1))
            concepts = [annotated[index].concepts for index in chosen]
            owners = torch.repeat_interleave(torch.tensor([len(own) for own in concepts]))
            loss = set_to_set_loss(centres, torch.cat(concepts).to(device), owners.to(device))
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            advance(1)
    return frozen(encoder)


def _encode_centres(
    encoder: GraphEncoder, views: list[tuple[Tensor, Rows]], device: torch.device
) -> Tensor:
    """Views, each as (features, edges), go through the encoder as the parts of one graph."""
    starts = np.cumsum([0, *(len(features) for features, _ in views)])
    edges = np.concatenate([view[1] + start for view, start in zip(views, starts, strict=False)])
    features = torch.cat([features for features, _ in views]).to(device)
    degrees = np.bincount(edges.ravel(), minlength=len(features))
    vectors: Tensor = encoder(features, adjacency_of(edges, len(features)), degrees).vectors
    return vectors.index_select(0, torch.from_numpy(starts[:-1]).to(device))
