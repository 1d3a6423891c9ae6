# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][4, 1]cpu", x1: "f16[2, 4][4, 1]cpu", x2: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        unfold: "f32[2, 3, 2][4, 1, 1]cpu" = torch.ops.aten.unfold.default(x0, 1, 2, 1);  x0 = None
        neg: "f32[2, 3, 2][6, 2, 1]cpu" = torch.ops.aten.neg.default(unfold)
        copy_: "f32[2, 3, 2][4, 1, 1]cpu" = torch.ops.aten.copy_.default(unfold, neg);  unfold = neg = copy_ = None
        return ()
