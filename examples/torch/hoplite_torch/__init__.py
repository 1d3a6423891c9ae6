"""hoplite for PyTorch: the `torch.compile` backend "hoplite", the passes on FX graphs, and graph files."""

import importlib.util
from typing import TYPE_CHECKING, Any

from .backend import Backend, Compilation, hoplite_backend
from .errors import HopliteError
from .exporter import export
from .runtime import load

if TYPE_CHECKING:
    from ._inductor.explain import Copy as Copy
    from ._inductor.explain import Explanation as Explanation
    from ._inductor.explain import explain as explain
    from ._inductor.hook import InductorPass as InductorPass
    from .passes import cache_key as cache_key
    from .passes import functionalize as functionalize
    from .passes import reinplace as reinplace

__all__ = ["Backend", "Compilation", "HopliteError", "export", "hoplite_backend", "load"]

_NEED_NATIVE = {
    **dict.fromkeys(("Copy", "Explanation", "explain"), "._inductor.explain"),
    **dict.fromkeys(("cache_key", "functionalize", "reinplace"), ".passes"),
    "InductorPass": "._inductor.hook",
}
if importlib.util.find_spec("._native", __name__) is not None:
    __all__ += _NEED_NATIVE


def __getattr__(name: str) -> Any:
    """Graph files and `hoplite_backend` also work from the source folder, which lacks the native module."""
    if name not in _NEED_NATIVE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_NEED_NATIVE[name], __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_NEED_NATIVE]
