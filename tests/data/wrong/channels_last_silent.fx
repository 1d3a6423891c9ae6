# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[1, 8, 2, 2][32, 4, 2, 1]cpu", w: "f32[2, 8, 1, 1][8, 1, 1, 1]cpu"):
        c: "f32[1, 2, 2, 2][8, 1, 4, 2]cpu" = torch.ops.aten.convolution.default(x, w, None, [1, 1], [0, 0], [1, 1], False, [0, 0], 1);  x = w = None
        v: "f32[2][1]cpu" = torch.ops.aten.as_strided.default(c, [2], [1]);  c = None
        s: "f32[2][1]cpu" = torch.ops.aten.neg_.default(v);  v = None
        return (s,)
