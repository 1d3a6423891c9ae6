# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[4, 4][4, 1]cpu"):
        f: "f32[16][1]cpu" = torch.ops.aten.view.default(x, [-1]);  x = None
        s: "f32[4][1]cpu" = torch.ops.aten.slice.Tensor(f, 0, 1, 5);  f = None
        v: "i64[2][1]cpu" = torch.ops.aten.view_copy.dtype(s, torch.int64);  s = None
        return (v,)
