# range: s0 2 64
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[s0, 4][4, 1]cpu", row: "f32[4][1]cpu"):
        # File: model.py:3 in step, code: y = x.select_scatter(row, 0, 1)
        y: "f32[s0, 4][4, 1]cpu" = torch.ops.aten.select_scatter.default(x, row, 0, 1)
        # File: model.py:4 in step, code: z = (y.T @ x).relu()
        t: "f32[4, s0][1, 4]cpu" = torch.ops.aten.t.default(y)
        mm: "f32[4, 4][4, 1]cpu" = torch.ops.aten.mm.default(t, x)
        z: "f32[4, 4][4, 1]cpu" = torch.ops.aten.relu.default(mm)
        # File: model.py:5 in step, code: return z.sum(), row.clone()
        total: "f32[][]cpu" = torch.ops.aten.sum.default(z)
        own: "f32[4][1]cpu" = torch.ops.aten.clone.default(row)
        return (total, own)
