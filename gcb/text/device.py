"""The device that heavy stages run on. Their results always come back to the CPU."""

import ctypes
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import torch


def has_gpu() -> bool:
    """Whether torch can use a GPU. Its slow import is spared where there is no driver for one."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not _has_gpu_driver():
        return False
    import torch

    return torch.cuda.is_available()


def best_device() -> "torch.device":
    """The GPU if there is one, or else the CPU. For callers that use torch anyway."""
    import torch

    return torch.device("cuda" if has_gpu() else "cpu")


def _has_gpu_driver() -> bool:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return Path("/dev/kfd").exists()  # AMD's driver, which torch also calls "cuda"
    return True
