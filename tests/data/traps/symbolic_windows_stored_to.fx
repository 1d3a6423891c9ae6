# The windows overlap, so the first neg may not write them in place.
# range: s0 3 64
# offset: x1 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[4][1]cpu", x1: "f32[s0, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        slice_1: "f32[s0, 3][4, 1]cpu" = torch.ops.aten.slice.Tensor(x1, 1, 1, 4, 1);  x1 = None
        unfold: "f32[s0, 2, 2][4, 1, 1]cpu" = torch.ops.aten.unfold.default(slice_1, 1, 2, 1);  slice_1 = None
        neg: "f32[s0, 2, 2][4, 2, 1]cpu" = torch.ops.aten.neg.default(unfold)
        neg_1: "f32[s0, 2, 2][4, 1, 1]cpu" = torch.ops.aten.neg.out(neg, out = unfold);  neg = unfold = neg_1 = None
        return ()
