# format: 1
# donated: x0
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][2]cpu", x1: "f32[2, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        as_strided: "f32[3][1]cpu" = torch.ops.aten.as_strided.default(x0, [3], [1], 2)
        select: "f32[][]cpu" = torch.ops.aten.select.int(as_strided, 0, 0)
        index_put: "f32[3][1]cpu" = torch.ops.aten.index_put.default(as_strided, [index], select, False);  as_strided = index = select = None
        as_strided_scatter: "f32[4][2]cpu" = torch.ops.aten.as_strided_scatter.default(x0, index_put, [3], [1], 2);  x0 = index_put = None
        return (as_strided_scatter,)
