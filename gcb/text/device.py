"""The device that heavy stages run on. Their results always come back to the CPU."""

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
