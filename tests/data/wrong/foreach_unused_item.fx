# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu", k: "i32[4][1]cpu"):
        a: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(x, 1);  x = None
        b: "i32[4][1]cpu" = torch.ops.aten.add.Tensor(k, 1);  k = None
        m = torch.ops.aten._foreach_mul_.Scalar([a, b], 0.5);  b = m = None
        return (a,)
