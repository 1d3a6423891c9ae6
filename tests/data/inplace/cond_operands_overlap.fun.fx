# about: one branch reads a row, and then writes the tensor that holds it
# expect-copies: 0
class f(torch.nn.Module):
    def forward(self, x: "f32[6, 4][4, 1]cpu", p: "b8[][]cpu"):
        t: "f32[6, 4][4, 1]cpu" = torch.ops.aten.cos.default(x);  x = None
        row: "f32[4][1]cpu" = torch.ops.aten.select.int(t, 0, 0)
        yes = self.yes
        no = self.no
        w = torch.ops.higher_order.cond(p, yes, no, (t, row));  p = yes = no = t = row = None
        r: "f32[6, 4][4, 1]cpu" = w[0];  w = None
        return (r,)

    class yes(torch.nn.Module):
        def forward(self, t: "f32[6, 4][4, 1]cpu", row: "f32[4][1]cpu"):
            s: "f32[4][1]cpu" = torch.ops.aten.flip.default(row, [0]);  row = None
            u: "f32[6, 4][4, 1]cpu" = torch.ops.aten.select_scatter.default(t, s, 0, 0);  t = s = None
            return (u,)

    class no(torch.nn.Module):
        def forward(self, t: "f32[6, 4][4, 1]cpu", row: "f32[4][1]cpu"):
            u: "f32[6, 4][4, 1]cpu" = torch.ops.aten.add.Tensor(t, row);  t = row = None
            return (u,)
