# format: 1
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f16[4][1]cpu"):
        _neg_view: "f32[2, 3, 4][12, 4, 1]cpu" = torch.ops.aten._neg_view.default(x0)
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.swap_scale_.default, _x_base_index = 0, _y_base_index = 1, _all_bases = [_neg_view, x0]);  _neg_view = x0 = None
        getitem: "f32[2, 3, 4][12, 4, 1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        select: "f32[2, 3][12, 4]cpu" = torch.ops.aten.select.int(getitem, 2, 1);  getitem = None
        full_like: "f32[2, 3][3, 1]cpu" = torch.ops.aten.full_like.default(select, 0)
        copy: "f32[2, 3][12, 4]cpu" = torch.ops.aten.copy.default(select, full_like);  select = full_like = None
        return (copy,)
