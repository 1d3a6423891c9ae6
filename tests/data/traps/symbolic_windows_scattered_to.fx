# The windows overlap, so index_put may not write them in place.
# range: s0 3 64
# offset: x0 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0][1]cpu"):
        neg: "f32[s0][1]cpu" = torch.ops.aten.neg.default(x0);  x0 = None
        unfold: "f32[s0 - 1, 2][1, 1]cpu" = torch.ops.aten.unfold.default(neg, 0, 2, 1);  neg = None
        full: "i64[1][1]cpu" = torch.ops.aten.full.default([1], 0, dtype = torch.int64)
        select: "f32[2][1]cpu" = torch.ops.aten.select.int(unfold, 0, 0)
        index_put: "f32[s0 - 1, 2][2, 1]cpu" = torch.ops.aten.index_put.default(unfold, [full], select, False);  full = select = None
        copy: "f32[s0 - 1, 2][1, 1]cpu" = torch.ops.aten.copy.default(unfold, index_put);  unfold = index_put = None
        return (copy,)
