"""Move arrays to a device and back. On a CPU they stay NumPy's, and torch is never imported."""

from typing import Any

import numpy as np


def place(array: np.ndarray, device: str) -> Any:
    array = np.ascontiguousarray(array)
    if device == "cpu":
        return array
    import torch

    return torch.tensor(array, device=device)


def on_host(array: Any) -> np.ndarray:
    return array if isinstance(array, np.ndarray) else array.cpu().numpy()


def copy_of(array: Any) -> Any:
    """On the same device."""
    return array.copy() if isinstance(array, np.ndarray) else array.clone()
