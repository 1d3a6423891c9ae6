# An old empty view is read by a kernel that writes the new one, and is not proven for an `out` that is its operand.
class f(torch.nn.Module):
    def forward(self, x0: "f32[1, 2][4, 2]cpu", v11: "f32[0][15]cpu"):
        v1: "f32[1, 2][2, 1]cpu" = torch.ops.aten.mul.Tensor(x0, 3)
        v7: "f32[1, 2][4, 1]cpu" = torch.ops.aten.slice.Tensor(v1, -2, 0, 9223372036854775807, 2)
        v8: "f32[0][5]cpu" = torch.ops.aten.diagonal.default(v7, 2, 0, 1)
        v13: "f32[0][5]cpu" = torch.ops.aten.slice_scatter.default(v8, v11, -1, 1, 3, 3)
        v22: "f32[0][5]cpu" = torch.ops.aten.cumsum.out(v8, 0, out = v13)
        return ()
