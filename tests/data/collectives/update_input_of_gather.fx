# about: the gather reads x until its wait, so x's update may not be written before that
class f(torch.nn.Module):
    def forward(self, x: "f32[8][1]cpu"):
        sent: "f32[16][1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(x, 2, '0')
        new: "f32[8][1]cpu" = torch.ops.aten.add.Tensor(x, 1)
        got: "f32[16][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(sent)
        store: "f32[8][1]cpu" = torch.ops.aten.copy_.default(x, new)
        return (got,)
