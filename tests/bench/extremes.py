"""Mutating graphs that are extreme in one way each. `count` says how extreme."""

from collections.abc import Callable, Iterator

from shapes import BUFFER, Graph, cond


def nested_views(g: Graph, count: int) -> None:
    """One write through `count` views of views, and then a read of the innermost and of the base."""
    view = base = g.input(BUFFER)
    for _ in range(count):
        view = g.permute(view, 1, 0)
    g.aten("add_.Tensor", view.size, "{}, 1", view, stride=view.stride)
    g.output(g.aten("tanh.default", view.size, "{}", view, stride=view.stride), g.aten("sum.default", (), "{}", base))


def many_users(g: Graph, count: int) -> None:
    """One value is read by `count` calls, and then written."""
    total = shared = g.aten("tanh.default", BUFFER, "{}", g.input(BUFFER))
    for _ in range(count):
        total = g.binary("add.Tensor", total, shared)
    g.binary("add_.Tensor", g.rows(shared, 0), g.rows(total, 0))
    g.output(shared)


def many_subgraphs(g: Graph, count: int) -> None:
    """A run of conds, with `count` branches in all."""
    buffer, flag = g.input(BUFFER), g.input((), "b8")
    for step in range(count // 2):
        buffer = cond(g, flag, buffer, step)
    g.output(g.aten("tanh.default", BUFFER, "{}", buffer))


EXTREMES: dict[str, tuple[Callable[[Graph, int], None], int]] = {
    "views": (nested_views, 1_000),
    "users": (many_users, 100_000),
    "subgraphs": (many_subgraphs, 100_000),
}


def generate(name: str, count: int) -> Iterator[str]:
    graph = Graph("GraphModule", mutating=True)
    EXTREMES[name][0](graph, count)
    yield from graph.lines()
