# format: 1
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
# op: _c10d_functional::wait_tensor(Tensor tensor) -> Tensor
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu"):
        part: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(x, 0, 0, 2)
        sent: "f32[2][1]cpu" = torch.ops._c10d_functional.all_reduce.default(part, 'sum', '0');  part = None
        slice_scatter: "f32[4][1]cpu" = torch.ops.aten.slice_scatter.default(x, sent, 0, 0, 2);  sent = None
        slice_1: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(slice_scatter, 0, 0, 2)
        got: "f32[2][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(slice_1);  slice_1 = got = None
        total: "f32[][]cpu" = torch.ops.aten.sum.default(slice_scatter)
        copy_: "f32[4][1]cpu" = torch.ops.aten.copy_.default(x, slice_scatter);  x = slice_scatter = copy_ = None
        return (total,)
