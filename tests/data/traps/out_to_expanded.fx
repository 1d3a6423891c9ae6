# format: 1
# offset: x1 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[6][1]cpu"):
        expand: "f32[2, 6][0, 1]cpu" = torch.ops.aten.expand.default(x1, [2, -1]);  x1 = None
        neg: "f32[2, 6][6, 1]cpu" = torch.ops.aten.neg.default(expand)
        copy_: "f32[2, 6][0, 1]cpu" = torch.ops.aten.copy_.default(expand, neg);  expand = neg = copy_ = None
        return ()
