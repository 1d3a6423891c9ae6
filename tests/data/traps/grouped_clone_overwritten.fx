# A branch's unused result puts a clone and its source in one alias group, and then the clone is overwritten.
class f(torch.nn.Module):
    def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu", y: "f32[4][1]cpu"):
        new: "f32[4][1]cpu" = torch.ops.aten.clone.default(x)
        first = self.first
        second = self.second
        cond = torch.ops.higher_order.cond(p, first, second, (new, x))
        either: "f32[4][1]cpu" = cond[0]
        total: "f32[4][1]cpu" = cond[1]
        store = torch.ops.aten._foreach_copy_.default([new], [y])
        return (total,)

    class first(torch.nn.Module):
        def forward(self, a: "f32[4][1]cpu", b: "f32[4][1]cpu"):
            both: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(a, b)
            return (a, both)

    class second(torch.nn.Module):
        def forward(self, a: "f32[4][1]cpu", b: "f32[4][1]cpu"):
            both: "f32[4][1]cpu" = torch.ops.aten.sub.Tensor(a, b)
            return (b, both)
