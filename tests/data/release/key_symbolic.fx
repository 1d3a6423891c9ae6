# op: demo::join(Tensor[] parts) -> Tensor
# range: s3 2 4096
# range: s7 2 64
class graph(torch.nn.Module):
    def forward(self, p: "b8[][]cpu", x: "f32[s7, s3][s3, 1]cpu"):
        one = self.one
        other = self.other
        cond = torch.ops.higher_order.cond(p, one, other, (x,))
        item: "f32[2*s3*s7][1]cpu" = cond[0]
        return (item,)

    class one(torch.nn.Module):
        def forward(self, x: "f32[s7, s3][s3, 1]cpu"):
            join: "f32[2*s3*s7][1]cpu" = torch.ops.demo.join.default([x, x])
            return (join,)

    class other(torch.nn.Module):
        def forward(self, x: "f32[s7, s3][s3, 1]cpu"):
            join: "f32[2*s3*s7][1]cpu" = torch.ops.demo.join.default([x, x])
            return (join,)
