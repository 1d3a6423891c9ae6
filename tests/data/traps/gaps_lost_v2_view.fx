# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][8, 2]cpu"):
        copy_: "f32[3, 4][8, 2]cpu" = torch.ops.aten.copy_.default(x0, x0);  copy_ = None
        full: "i64[1][1]cpu" = torch.ops.aten.full.default([1], 1, dtype = torch.int64)
        select: "f32[4][2]cpu" = torch.ops.aten.select.int(x0, 0, 1)
        index_put: "f32[3, 4][4, 1]cpu" = torch.ops.aten.index_put.default(x0, [full], select, False);  full = select = None
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.reverse_out.default, _x_base_index = 1, _x_size = (3, 4), _x_stride = (8, 2), _x_storage_offset = 0, _out_base_index = 0, _all_bases = [x0, x0])
        getitem: "f32[3, 4][8, 2]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        auto_functionalized_v2_1 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.swap_scale_.default, _x_base_index = 0, _x_size = (3, 4), _x_stride = (4, 1), _x_storage_offset = 0, _y_base_index = 1, _all_bases = [getitem, index_put]);  getitem = index_put = None
        getitem_1: "f32[3, 4][4, 1]cpu" = auto_functionalized_v2_1[2];  auto_functionalized_v2_1 = None
        copy__1: "f32[3, 4][8, 2]cpu" = torch.ops.aten.copy_.default(x0, getitem_1);  x0 = getitem_1 = copy__1 = None
        return ()
