# about: one of two rows must be saved, and nothing else is copied
# expect-copies: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[6, 4][4, 1]cpu"):
        a: "f32[4][1]cpu" = torch.ops.aten.select.int(x, 0, 1)
        b: "f32[4][1]cpu" = torch.ops.aten.select.int(x, 0, 4)
        p: "f32[6, 4][4, 1]cpu" = torch.ops.aten.select_scatter.default(x, b, 0, 1);  b = None
        q: "f32[6, 4][4, 1]cpu" = torch.ops.aten.select_scatter.default(p, a, 0, 4);  p = a = None
        o: "f32[6, 4][4, 1]cpu" = torch.ops.aten.copy_.default(x, q);  x = q = o = None
        return ()
