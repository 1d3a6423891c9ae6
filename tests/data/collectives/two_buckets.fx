# about: two parts of one buffer are in flight at once
class f(torch.nn.Module):
    def forward(self, x: "f32[8][1]cpu"):
        low: "f32[4][1]cpu" = torch.ops.aten.slice.Tensor(x, 0, 0, 4)
        high: "f32[4][1]cpu" = torch.ops.aten.slice.Tensor(x, 0, 4, 8)
        first: "f32[4][1]cpu" = torch.ops._c10d_functional.all_reduce_.default(low, 'sum', '0')
        scaled: "f32[4][1]cpu" = torch.ops.aten.mul_.Tensor(high, 2)
        second: "f32[4][1]cpu" = torch.ops._c10d_functional.all_reduce_.default(high, 'sum', '0')
        got_first: "f32[4][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(first)
        got_second: "f32[4][1]cpu" = torch.ops._c10d_functional.wait_tensor.default(second)
        total: "f32[][]cpu" = torch.ops.aten.sum.default(x)
        return (total,)
