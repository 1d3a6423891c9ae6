# writes no more: a view looks beyond a copy of `x`, so a new version of `x` could not be undone.
# op: demo::bump(Tensor(a!) x) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4, 4][4, 1]cpu", y: "f32[4][1]cpu", w: "f32[4][1]cpu"):
        first = torch.ops.demo.bump.default(x)
        second = torch.ops.demo.bump.default(y)
        row: "f32[4][1]cpu" = torch.ops.aten.select.int(x, 0, 1)
        new: "f32[4][1]cpu" = torch.ops.aten.copy.default(row, y)
        before: "f32[2][1]cpu" = torch.ops.aten.as_strided.default(new, [2], [1], 0)
        total: "f32[][]cpu" = torch.ops.aten.sum.default(before)
        return (total,)
