# The unused cond puts `a` first in the group of `b` and `c`, though nothing live touches it.
# shared: b c
class f(torch.nn.Module):
    def forward(self, a: "f32[4][1]cpu", b: "f32[4][1]cpu", c: "f32[4][1]cpu", p: "b8[][]cpu"):
        left = self.left
        right = self.right
        cond = torch.ops.higher_order.cond(p, left, right, (a, b))
        either: "f32[4][1]cpu" = cond[0]
        add: "f32[4][1]cpu" = torch.ops.aten.add.Tensor(b, c)
        store: "f32[4][1]cpu" = torch.ops.aten.copy_.default(b, add)
        return ()

    class left(torch.nn.Module):
        def forward(self, x: "f32[4][1]cpu", y: "f32[4][1]cpu"):
            return (x,)

    class right(torch.nn.Module):
        def forward(self, x: "f32[4][1]cpu", y: "f32[4][1]cpu"):
            return (y,)
