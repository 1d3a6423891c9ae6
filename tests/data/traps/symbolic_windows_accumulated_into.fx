# The windows overlap, so a pure form of the write would lose updates.
# range: s0 3 64
# range: s1 0 64
# offset: x0 2*s1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        unfold: "f32[s0 - 1, 4, 2][4, 1, 4]cpu" = torch.ops.aten.unfold.default(x0, 0, 2, 1);  x0 = None
        select: "f32[4, 2][1, 4]cpu" = torch.ops.aten.select.int(unfold, 0, 0)
        neg: "f32[4, 2][1, 4]cpu" = torch.ops.aten.neg.default(select);  select = None
        index_put_: "f32[s0 - 1, 4, 2][4, 1, 4]cpu" = torch.ops.aten.index_put_.default(unfold, [index], neg, True);  unfold = index = neg = index_put_ = None
        return ()
