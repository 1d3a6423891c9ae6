# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[1, 6][6, 1]cpu", y: "f32[1][1]cpu"):
        row: "f32[6][1]cpu" = torch.ops.aten.select.int(x, 0, 0)
        item: "f32[][]cpu" = torch.ops.aten.select.int(row, 0, 3);  row = None
        one: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(item, 0);  item = None
        select: "f32[1][6]cpu" = torch.ops.aten.select.int(x, 1, 3);  x = None
        total: "f32[1][6]cpu" = torch.ops.aten.add.out(y, one, out = select);  y = one = select = total = None
        return ()
