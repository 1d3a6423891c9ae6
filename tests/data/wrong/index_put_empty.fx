# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[0, 2][2, 1]cpu", i: "i64[2][1]cpu"):
        t: "f32[0, 2][2, 1]cpu" = torch.ops.aten.neg.default(x);  x = None
        r: "f32[0, 2][2, 1]cpu" = torch.ops.aten.index_put_.default(t, [None, i], t);  i = t = None
        return (r,)
