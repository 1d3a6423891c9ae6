"""Compiles a decoder whose layers share one cache, and shows the copies that stock Inductor would make."""

import copy
import io

import hoplite_torch
import torch
from hoplite_torch import cache_key, functionalize, reinplace


class Decoder(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.cache = torch.nn.Buffer(torch.zeros(2, 4096, 64))

    def forward(self, x: torch.Tensor, at: torch.Tensor) -> torch.Tensor:
        for layer in range(2):
            self.cache[layer].index_copy_(0, at, x)
            x = (x @ self.cache[layer].T).softmax(-1) @ self.cache[layer]
        return x


torch.set_grad_enabled(False)
model: torch.nn.Module = Decoder()
inputs = torch.randn(1, 64), torch.tensor([7])
expected = copy.deepcopy(model)(*inputs)

print(hoplite_torch.explain(model)(*inputs))
torch.testing.assert_close(torch.compile(model, backend="hoplite")(*inputs), expected)

# The passes alone, on an exported program.
torch.export.save(torch.export.export(Decoder(), inputs), archive := io.BytesIO())
archive.seek(0)
module = torch.export.load(archive).module()
reinplace(functionalize(module))
torch.testing.assert_close(module(*inputs), expected)
print(cache_key(module))
