# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
# offset: x1 2
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[4][1]cpu", x2: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.reverse_out.default, x = x0, _out_base_index = 0, _all_bases = [x1]);  x1 = None
        getitem: "f32[4][1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        slice_1: "f32[3][1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 1, 9223372036854775807, 1);  x0 = None
        unfold: "f32[3, 2][1, 1]cpu" = torch.ops.aten.unfold.default(getitem, 0, 2, 1);  getitem = None
        slice_2: "f32[2, 2][1, 1]cpu" = torch.ops.aten.slice.Tensor(unfold, 0, 0, 2)
        slice_scatter: "f32[3, 2][1, 1]cpu" = torch.ops.aten.slice_scatter.default(unfold, slice_2, 0, 1, 3, 1);  unfold = slice_2 = None
        slice_3: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(slice_1, 0, 2, 3, 1);  slice_1 = None
        select: "f32[][]cpu" = torch.ops.aten.select.int(slice_3, 0, 0);  slice_3 = None
        select_1: "f32[2][1]cpu" = torch.ops.aten.select.int(slice_scatter, 0, 1);  slice_scatter = None
        select_2: "f32[][]cpu" = torch.ops.aten.select.int(select_1, 0, 1);  select_1 = None
        copy: "f32[][]cpu" = torch.ops.aten.copy.default(select, select_2);  select = select_2 = None
        return (copy,)
