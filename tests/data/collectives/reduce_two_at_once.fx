# about: one call writes an input and a temporary, and each has its own wait
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu"):
        y: "f32[4][1]cpu" = torch.ops.aten.sin.default(x)
        sent = torch.ops._c10d_functional.all_reduce_coalesced_.default([x, y], 'sum', '0')
        got_x: "f32[4][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(x)
        got_y: "f32[4][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(y)
        total: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(x, y)
        return (total,)
