"""PyTorch programs for hoplite-opt: `export` writes a graph file, and `hoplite_backend` serves `torch.compile`."""

from .backend import Backend, Compilation, HopliteError, hoplite_backend
from .exporter import export
from .runtime import load

__all__ = ["Backend", "Compilation", "HopliteError", "export", "hoplite_backend", "load"]
