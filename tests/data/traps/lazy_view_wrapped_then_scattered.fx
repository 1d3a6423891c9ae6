# format: 1
# op: demo::bump_some_(Tensor(a!)? x, Tensor(b!)?[] ys, Tensor by) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        _neg_view: "f32[3, 4][4, 1]cpu" = torch.ops.aten._neg_view.default(x0)
        slice_1: "f32[2, 4][4, 1]cpu" = torch.ops.aten.slice.Tensor(_neg_view, 0, 1, 9223372036854775807, 1);  _neg_view = None
        as_strided: "f32[3, 2][3, 1]cpu" = torch.ops.aten.as_strided.default(slice_1, [3, 2], [3, 1], None);  slice_1 = None
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.bump_some_.default, x = as_strided, ys = [x0, as_strided], by = x0);  as_strided = x0 = None
        getitem: "f32[3, 2][3, 1]cpu" = auto_functionalized[1];  auto_functionalized = None
        slice_2: "f32[3, 1][3, 1]cpu" = torch.ops.aten.slice.Tensor(getitem, 1, 1, 9223372036854775807, 1)
        slice_scatter: "f32[3, 2][3, 1]cpu" = torch.ops.aten.slice_scatter.default(getitem, slice_2, 1, 1, 9223372036854775807, 1);  getitem = slice_2 = None
        return (slice_scatter,)
