"""Notes the user's source line on each traced node, which PyTorch then prints as a `# File:` comment."""

import os
import sys
import traceback
from types import FrameType
from typing import Any, cast

import torch
from torch.fx import Node
from torch.fx.experimental.proxy_tensor import get_proxy_mode

_LIBRARIES = tuple(os.path.dirname(file) + os.sep for file in (torch.__file__, __file__))


def _is_users(frame: FrameType) -> bool:
    """Other packages count, such as a model's. A name that isn't printable could end the comment."""
    file, package = frame.f_code.co_filename, str(frame.f_globals.get("__name__")).partition(".")[0]
    return not file.startswith((*_LIBRARIES, "<")) and package not in sys.stdlib_module_names and file.isprintable()


def record_source_lines() -> None:
    """For the rest of the trace that the caller runs in. PyTorch's own option sees only methods named `forward`."""
    tracer = cast(Any, get_proxy_mode()).tracer
    create_node, outermost = tracer.create_node, sys._getframe(1)

    def create_noted_node(*args: Any, **kwargs: Any) -> Node:
        node: Node = create_node(*args, **kwargs)
        frame: FrameType | None = sys._getframe(1)
        while frame is not None and frame is not outermost and not _is_users(frame):
            frame = frame.f_back
        if frame is not None and frame is not outermost and node.op == "call_function":
            place = traceback.FrameSummary(frame.f_code.co_filename, frame.f_lineno, frame.f_code.co_name)
            node.stack_trace = f'File "{place.filename}", line {place.lineno}, in {place.name}\n{place.line or "?"}'
        return node

    tracer.create_node = create_noted_node
