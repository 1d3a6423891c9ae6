# format: 1
class f(torch.nn.Module):
    def forward(self, t0: "f32[10, 5][1, 10]cpu", t1: "f32[][]cpu", t2: "f32[10][1]cpu"):
        floor_divide: "f32[10, 5][5, 1]cpu" = torch.ops.aten.floor_divide.default(t0, t1);  t0 = t1 = None
        as_strided_scatter: "f32[10, 5][5, 1]cpu" = torch.ops.aten.as_strided_scatter.default(floor_divide, t2, [10], [5], 4);  floor_divide = t2 = None
        clone: "f32[10, 5][5, 1]cpu" = torch.ops.aten.clone.default(as_strided_scatter);  as_strided_scatter = None
        return (clone,)
