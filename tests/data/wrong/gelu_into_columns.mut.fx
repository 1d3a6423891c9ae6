# format: 1
class f(torch.nn.Module):
    def forward(self, buf: "f32[4, 6][6, 1]cpu", x: "f32[4, 3][3, 1]cpu"):
        slice_1: "f32[4, 3][6, 1]cpu" = torch.ops.aten.slice.Tensor(buf, 1, 0, 3);  buf = None
        g: "f32[4, 3][6, 1]cpu" = torch.ops.aten.gelu.out(x, out = slice_1);  x = slice_1 = g = None
        return ()
