"""Exports a module to the graph file named on the command line, and then runs it through `torch.compile`."""

import sys

import torch
from hoplite_torch import export, hoplite_backend


class History(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.project = torch.nn.Linear(8, 8)
        self.rows = torch.nn.Buffer(torch.zeros(64, 8))

    def forward(self, x: torch.Tensor, at: torch.Tensor) -> torch.Tensor:
        self.rows[at] = self.project(x)
        return self.rows.sum(0)


model, x, at = History(), torch.randn(3, 8), torch.tensor([5, 6, 7])
with torch.no_grad():
    export(model, (x, at), sys.argv[1], dynamic={"x": [0], "at": [0]})
    total = torch.compile(model, backend=hoplite_backend)(x, at)
    torch.testing.assert_close(total, model.project(x).sum(0))
