# format: 1
# offset: x1 4
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][8, 2]cpu", x1: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        _neg_view: "f32[3, 4][8, 2]cpu" = torch.ops.aten._neg_view.default(x0)
        copy_: "f32[3, 4][8, 2]cpu" = torch.ops.aten.copy_.default(_neg_view, x0);  _neg_view = x0 = copy_ = None
        return ()
