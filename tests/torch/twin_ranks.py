"""Real process groups inside one process, for the collectives."""

import functools
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import Any

import torch
import torch.distributed as dist
from torch._C._distributed_c10d import _register_process_group
from twin_samples import Call, mapped, tensors


@functools.cache
def groups(device: str) -> list[Any]:
    """Two gloo ranks on loopback. NCCL allows one rank to a GPU."""
    os.environ |= {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    store, size = dist.HashStore(), 2 if device == "cpu" else 1

    def join(rank: int) -> Any:
        group: Any = dist.ProcessGroup(store, rank, size)
        backend: Any
        if device == "cpu":
            kind, backend = group.BackendType.GLOO, dist.ProcessGroupGloo(store, rank, size, timedelta(seconds=20))
        else:
            kind, backend = (
                group.BackendType.NCCL,
                dist.ProcessGroupNCCL(store, rank, size, dist.ProcessGroupNCCL.Options()),
            )
        group._register_backend(torch.device(device), kind, backend)
        group._set_default_backend(kind)
        name: Any = f"{device}{rank}"
        _register_process_group(name, group)
        return group

    with ThreadPoolExecutor(size) as threads:
        return list(threads.map(join, range(size)))


def collect(overload: Any, pure: Any, values: Call) -> Any:
    """The last rank calls `overload`. The other calls `pure` on other numbers, as a rank that kept its copy would."""
    device = tensors(values)[0].device.type
    *others, last = range(len(groups(device)))
    theirs = mapped(values[:-1], lambda t: t + t)
    result = overload(*values[:-1], f"{device}{last}")
    for tensor in tensors([result, [pure(*theirs, f"{device}{rank}") for rank in others]]):
        torch.ops._c10d_functional.wait_tensor(tensor)
    return result
