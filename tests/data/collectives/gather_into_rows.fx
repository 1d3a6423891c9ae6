# about: a collective with no pure twin writes part of a buffer, which is then read by its old name
class f(torch.nn.Module):
    def forward(self, x: "f32[1, 4][4, 1]cpu", buffer: "f32[3, 4][4, 1]cpu"):
        rows: "f32[2, 4][4, 1]cpu" = torch.ops.aten.slice.Tensor(buffer, 0, 0, 2)
        sent: "f32[2, 4][4, 1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor_out.default(x, 2, '0', out = rows)
        got: "f32[2, 4][4, 1]cpu" = torch.ops._c10d_functional.wait_tensor.default(sent)
        bumped: "f32[1, 4][4, 1]cpu" = torch.ops.aten.add_.Tensor(x, 1)
        total: "f32[3, 4][4, 1]cpu" = torch.ops.aten.neg.default(buffer)
        return (total,)
