# about: the scatter may write x0, as the store after it only overwrites x0
class f(torch.nn.Module):
    def forward(self, x0: "f32[4, 3][3, 1]cpu", x3: "f32[3][1]cpu"):
        v1: "i64[4, 3][3, 1]cpu" = torch.ops.aten.zeros_like.default(x0, dtype = torch.int64)
        v7: "f32[4, 3][3, 1]cpu" = torch.ops.aten.select_scatter.default(x0, x3, 0, 0)
        v13: "f32[4, 3][3, 1]cpu" = torch.ops.aten.scatter_reduce.two(v7, 0, v1, v7, 'amax')
        v22: "f32[4, 3][3, 1]cpu" = torch.ops.aten.copy_.default(x0, v13)
        v30: "f32[][]cpu" = torch.ops.aten.sum.default(x0)
        return ()
