# Two empty views of one buffer are a kernel's two destinations.
class f(torch.nn.Module):
    def forward(self, v152: "f32[2, 0, 2][2, 2, 1]cpu", v77: "f32[0, 2][12, 1]cpu"):
        v80: "f32[0, 2][24, 1]cpu" = torch.ops.aten.slice.Tensor(v77, 0, 0, 1, 2)
        v153 = torch.ops.aten.aminmax.out(v152, dim = 0, min = v80, max = v77)
        return ()
