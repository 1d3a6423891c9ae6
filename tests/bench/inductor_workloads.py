"""Programs for inductor.py, most of them written to provoke copies. Each gives a function and its inputs.

$LAYERS and $CACHE_LEN size the KV caches.
"""

import os

import torch
import torch.nn.functional as F
from torch._higher_order_ops.while_loop import while_loop

WORKLOADS = {}
L, T = int(os.environ.get("LAYERS", 4)), int(os.environ.get("CACHE_LEN", 2048))
B, H, D = 4, 8, 64  # batch, heads, head size


def workload(f):
    def make(device="cpu"):
        torch.manual_seed(0)
        with torch.device(device):
            return f()

    make.__doc__ = f.__doc__
    WORKLOADS[f.__name__] = make
    return make


@torch.library.custom_op("workloads::write_kv", mutates_args=("kc", "vc"))
def write_kv(kc: torch.Tensor, vc: torch.Tensor, k: torch.Tensor, v: torch.Tensor, pos: torch.Tensor) -> None:
    kc.index_copy_(2, pos, k)
    vc.index_copy_(2, pos, v)


def write_native(kc, vc, k, v, pos):
    kc.index_copy_(2, pos, k)
    vc.index_copy_(2, pos, v)


def qkv(x, w):
    return (x @ w).view(B, 3, H, 1, D).unbind(1)


def attend(x, q, kc, vc):
    seen = F.scaled_dot_product_attention(q, kc, vc)
    return F.layer_norm(x + seen.reshape(B, H * D), (H * D,))


def decode(write):
    def step(cache, x, w, pos):
        for layer in range(L):
            q, k, v = qkv(x, w[layer])
            write(cache[layer][0], cache[layer][1], k, v, pos)
            x = attend(x, q, cache[layer][0], cache[layer][1])
        return x

    return step


def kv_inputs():  # a cache of 134 MB
    return (
        torch.randn(L, 2, B, H, T, D),
        torch.randn(B, H * D),
        torch.randn(L, H * D, 3 * H * D) / 23,
        torch.tensor([7]),
    )


def per_layer_inputs():
    cache, *rest = kv_inputs()
    return [[c[0].clone(), c[1].clone()] for c in cache], *rest


@workload
def kv_stacked_custom_op():
    """vLLM style: a custom op writes views of one cache. Attention reads all of it."""
    return decode(write_kv), kv_inputs()


@workload
def kv_stacked_index_copy():
    """The same with index_copy_."""
    return decode(write_native), kv_inputs()


@workload
def kv_per_layer_control():
    """gpt-fast style: the hand fix of kv_stacked_index_copy, one tensor for each K and V."""
    return decode(write_native), per_layer_inputs()


@workload
def kv_while_carried():
    """8 tokens in a while_loop that carries the stacked cache (JAX style), written by the custom op."""
    step = decode(write_kv)

    def f(cache, x, w, pos):
        def body(i, h, c):
            c = c.clone()
            return i + 1, step(c, h, w, pos + i), c

        _, x, final = while_loop(lambda i, h, c: i < 8, body, (torch.zeros_like(pos[0]), x, cache))
        cache.copy_(final)
        return x

    return f, kv_inputs()


@workload
def kv_while_mutating():
    """The hand fix: the body writes per-layer caches that it closes over. (With the custom op, AOTAutograd fails.)"""
    step = decode(write_native)

    def f(cache, x, w, pos):
        return while_loop(
            lambda i, h: i < 8, lambda i, h: (i + 1, step(cache, h, w, pos + i)), (torch.zeros_like(pos[0]), x)
        )[1]

    return f, per_layer_inputs()


@workload
def kv_cond():
    """Speculative decoding: commit a token's KV only if accepted, then decode."""
    step = decode(write_kv)

    def f(cache, x, w, pos, new, accept):
        cache.copy_(torch.cond(accept, lambda c: c.index_copy(4, pos, new), lambda c: c.clone(), (cache,)))
        return step(cache, x, w, pos + 1)

    return f, (*kv_inputs(), torch.randn(L, 2, B, H, 1, D), torch.tensor(True))


@workload
def paged_index_put():
    """One [2, blocks, 16, H, D] tensor for each layer (vLLM's layout), written by index_put; 16 pages a sequence."""

    def f(caches, x, w, slots, table):
        for layer, kv in enumerate(caches):
            q, k, v = qkv(x, w[layer])
            kv[0].view(-1, H, D)[slots] = k[:, :, 0]
            kv[1].view(-1, H, D)[slots] = v[:, :, 0]
            x = attend(x, q, *(kv[i][table].flatten(1, 2).transpose(1, 2) for i in (0, 1)))
        return x

    table = torch.randperm(512)[: B * 16].view(B, 16)
    return f, ([torch.randn(2, 512, 16, H, D) for _ in range(L)], *kv_inputs()[1:3], table[:, -1] * 16 + 3, table)


@workload
def paged_split_control():
    """The hand fix of paged_index_put: K and V apart, and indexed without a view."""

    def f(caches, x, w, slots, table):
        for layer, (kc, vc) in enumerate(caches):
            q, k, v = qkv(x, w[layer])
            kc[slots // 16, slots % 16] = k[:, :, 0]
            vc[slots // 16, slots % 16] = v[:, :, 0]
            x = attend(x, q, *(c[table].flatten(1, 2).transpose(1, 2) for c in (kc, vc)))
        return x

    table = torch.randperm(512)[: B * 16].view(B, 16)
    return f, (
        [[torch.randn(512, 16, H, D) for _ in "kv"] for _ in range(L)],
        *kv_inputs()[1:3],
        table[:, -1] * 16 + 3,
        table,
    )


@workload
def ring_buffer():
    """A streaming model: each layer keeps 4096 past frames in one state, writes one, and reads 8 dilated taps."""

    def f(state, x, w, pos):
        taps = (pos - torch.arange(8, device=x.device) * 64) % 4096
        for layer in range(L):
            state[layer].index_copy_(1, pos % 4096, x[:, None])
            x = torch.tanh(state[layer][:, taps].flatten(1) @ w[layer])
        return x

    return f, (torch.randn(L, 8, 4096, 256), torch.randn(8, 256), torch.randn(L, 2048, 256) / 45, torch.tensor([4100]))


@workload
def flat_adam():
    """Adam on 8 slices of flat buffers, each with its own learning rate."""
    n = 1 << 20

    def f(p, g, m, v):
        for i in range(8):
            s = slice(i * n, (i + 1) * n)
            m[s].lerp_(g[s], 0.1)
            v[s].mul_(0.99).addcmul_(g[s], g[s], value=0.01)
            p[s].addcdiv_(m[s], v[s].sqrt() + 1e-8, value=-1e-3 * (i + 1))

    return f, (torch.randn(8 * n), torch.randn(8 * n), torch.zeros(8 * n), torch.ones(8 * n))


@workload
def jacobi():
    """Two Jacobi sweeps in place, with Neumann boundaries."""

    def f(u):
        for _ in range(2):
            u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
            u[0] = u[1]
            u[-1] = u[-2]
            u[:, 0] = u[:, 1]
            u[:, -1] = u[:, -2]

    return f, (torch.randn(4096, 4096),)


@workload
def lu_panel():
    """Six right-looking elimination steps."""

    def f(a):
        for k in range(6):
            a[k + 1 :, k] /= a[k, k]
            a[k + 1 :, k + 1 :] -= a[k + 1 :, k, None] * a[None, k, k + 1 :]

    return f, (torch.randn(3072, 3072) + 100 * torch.eye(3072),)


@workload
def moe_index_add():
    """8 experts of fixed capacity add into one buffer."""

    def f(x, w, idx, gate):
        out = torch.zeros_like(x)
        for e in range(8):
            out.index_add_(0, idx[e], F.silu(x[idx[e]] @ w[e]) * gate[e, :, None])
        return out

    return f, (
        torch.randn(65536, 64),
        torch.randn(8, 64, 64) / 8,
        torch.randperm(65536).view(8, -1),
        torch.rand(8, 8192),
    )


@workload
def adam_foreach_control():
    """The usual optimizer: foreach calls on separate tensors."""

    def f(p, g, m, v):
        torch._foreach_lerp_(m, g, 0.1)
        torch._foreach_mul_(v, 0.99)
        torch._foreach_addcmul_(v, g, g, 0.01)
        torch._foreach_addcdiv_(p, m, torch._foreach_add(torch._foreach_sqrt(v), 1e-8), -1e-3)

    return f, tuple([make(1 << 20) for _ in range(8)] for make in (torch.randn, torch.randn, torch.zeros, torch.ones))


@workload
def small_stencil():
    """One Jacobi sweep on a grid so small that launches are all its cost."""

    def f(u):
        u[1:-1, 1:-1] = 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2])
        u[0] = u[1]
        u[-1] = u[-2]

    return f, (torch.randn(256, 256),)


@workload
def flat_foreach():
    """Momentum SGD by foreach calls on 16 views of flat buffers, as sharded training keeps its parameters."""

    def f(p, g, m):
        ps, gs, ms = ([flat[i << 19 : (i + 1) << 19] for i in range(16)] for flat in (p, g, m))
        torch._foreach_mul_(ms, 0.9)
        torch._foreach_add_(ms, gs)
        torch._foreach_add_(ps, ms, alpha=-0.01)

    return f, tuple(torch.randn(16 << 19) for _ in range(3))


@workload
def unrolled_rnn():
    """A recurrent cell that writes each of 32 steps into one new tensor."""

    def f(x, h, w):
        out = torch.empty_like(x)
        for t in range(32):
            h = torch.tanh(x[t] + h @ w)
            out[t] = h
        return out

    return f, (torch.randn(32, 2048, 64), torch.randn(2048, 64), torch.randn(64, 64) / 8)
