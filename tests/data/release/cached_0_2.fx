# format: 1
# default-dtype: f64
# default-device: cpu
# op: demo::put_(Tensor(a!) x, Tensor source) -> Tensor(a!)
# op: demo::put(Tensor x, Tensor source) -> Tensor
# op: demo::read(Tensor x, int n, float by, bool fast, str mode, ScalarType dtype, Device device, int[] dims, int? seed=None) -> Tensor
# op: higher_order::pick(Any which, Graph[] cases, Any[] operands) -> Any[]
# traits: demo::put_ elementwise_in = 'source', proven = [('cpu', 'dense', 'identical', True)]
# traits: demo::put copies_base = True, in_place = 'demo::put_'
# traits: demo::read returns_contiguous = True
# traits: higher_order::pick cacheable = True, subgraphs = [('cases', 'one_of', 'capture(operands)', 'forwarded')]
# range: s0 2 64
# donated: x
class GraphModule(torch.nn.Module):
    def forward(self, n: "Sym(s0)", x: "f32[s0, 4][4, 1]cpu", held: "f32[s0, 4][4, 1]cpu"):
        # File: model.py:3 in step, code: new = put(x, held)
        new: "f32[s0, 4][4, 1]cpu" = torch.ops.demo.put.default(x, held)
        # File: model.py:4 in step, code: old = read(x)
        old: "f16[(s0//2)][1]cuda:0" = torch.ops.demo.read.default(x, -3, 0.5, True, 'sum', torch.float16, device(type='cuda', index=0), [0, n])
        dead: "f32[s0, 4][4, 1]cpu" = torch.ops.demo.put.default(held, held)
        # File: model.py:5 in step, code: other = put(held, new)
        other: "f32[s0, 4][4, 1]cpu" = torch.ops.demo.put.default(held, new)
        keep = self.keep
        update = self.update
        pick = torch.ops.higher_order.pick(n, [keep, update], [other, held])
        picked: "f32[s0, 4][4, 1]cpu" = pick[0]
        return (new, old, picked)

    class keep(torch.nn.Module):
        def forward(self, a: "f32[s0, 4][4, 1]cpu", b: "f32[s0, 4][4, 1]cpu"):
            return (a,)

    class update(torch.nn.Module):
        def forward(self, a: "f32[s0, 4][4, 1]cpu", b: "f32[s0, 4][4, 1]cpu"):
            put: "f32[s0, 4][4, 1]cpu" = torch.ops.demo.put.default(a, b)
            return (put,)
