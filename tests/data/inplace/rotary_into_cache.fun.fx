# about: half of a row is rotated, and the concatenation goes into a cache
# expect-copies: 0
class f(torch.nn.Module):
    def forward(self, cache: "f32[6, 4][4, 1]cpu", k: "f32[4][1]cpu", c: "f32[2][1]cpu"):
        a: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(k, 0, 0, 2)
        b: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(k, 0, 2, 4);  k = None
        a1: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(a, 0, 0, 1)
        a2: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(a, 0, 1, 2)
        n: "f32[1][1]cpu" = torch.ops.aten.neg.default(a2);  a2 = None
        half: "f32[2][1]cpu" = torch.ops.aten.cat.default([n, a1]);  n = a1 = None
        m: "f32[2][1]cpu" = torch.ops.aten.mul.Tensor(half, c);  half = c = None
        rot: "f32[2][1]cpu" = torch.ops.aten.add.Tensor(m, a);  m = a = None
        new: "f32[4][1]cpu" = torch.ops.aten.cat.default([rot, b]);  rot = b = None
        s: "f32[6, 4][4, 1]cpu" = torch.ops.aten.select_scatter.default(cache, new, 0, 3);  new = None
        o: "f32[6, 4][4, 1]cpu" = torch.ops.aten.copy_.default(cache, s);  cache = s = o = None
        return ()
