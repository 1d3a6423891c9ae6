# format: 1
# op: _c10d_functional::all_gather_into_tensor(Tensor input, int group_size, Any group_name) -> Tensor
# op: _c10d_functional::wait_tensor(Tensor tensor) -> Tensor
class f(torch.nn.Module):
    def forward(self, x: "f32[8][1]cpu"):
        sent: "f32[8][1]cpu" = torch.ops._c10d_functional.all_gather_into_tensor.default(x, 1, '0')
        new: "f32[8][1]cpu" = torch.ops.aten.add_.Tensor(x, 1);  x = new = None
        got: "f32[8][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(sent);  sent = None
        return (got,)
