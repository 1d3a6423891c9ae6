# format: 1
class f(torch.nn.Module):
    def forward(self, buf: "f32[1, 4, 8][32, 8, 1]cpu", past: "f32[1, 0, 3][3, 3, 1]cpu", new: "f32[1, 1, 3][3, 3, 1]cpu"):
        rows: "f32[1, 1, 8][32, 8, 1]cpu" = torch.ops.aten.slice.Tensor(buf, 1, 0, 1);  buf = None
        slice_1: "f32[1, 1, 3][32, 8, 1]cpu" = torch.ops.aten.slice.Tensor(rows, 2, 0, 3);  rows = None
        steps: "f32[1, 1, 3][32, 8, 1]cpu" = torch.ops.aten.cat.out([past, new], 1, out = slice_1);  past = new = slice_1 = steps = None
        return ()
