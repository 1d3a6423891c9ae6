# The windows overlap, so neg may not write them in place.
# range: s0 3 64
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", x1: "f32[s0][1]cpu", x2: "f32[s0][2]cpu"):
        unfold: "f32[s0 - 1, 2][1, 1]cpu" = torch.ops.aten.unfold.default(x1, 0, 2, 1)
        neg: "f32[s0 - 1, 2][2, 1]cpu" = torch.ops.aten.neg.default(unfold)
        copy: "f32[s0 - 1, 2][1, 1]cpu" = torch.ops.aten.copy.default(unfold, neg);  unfold = neg = None
        copy_: "f32[s0][1]cpu" = torch.ops.aten.copy_.default(x1, x2);  x1 = x2 = copy_ = None
        return (copy,)
