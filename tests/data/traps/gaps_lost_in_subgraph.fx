# format: 1
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
# offset: x0 4
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", x1: "f32[2, 3, 4][12, 4, 1]cpu", index: "i64[1][1]cpu"):
        slice_1: "f32[2, 3, 1][12, 4, 2]cpu" = torch.ops.aten.slice.Tensor(x1, 2, 0, 1, 2)
        permute: "f32[1, 2, 3][2, 12, 4]cpu" = torch.ops.aten.permute.default(slice_1, [2, 0, 1]);  slice_1 = None
        subgraph = self.subgraph
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.invoke_subgraph, subgraph = subgraph, identifier = 'region', _arg0_base_index = 0, _arg1_base_index = 0, _arg2_base_index = 1, _all_bases = [x1, permute]);  subgraph = permute = None
        getitem: "f32[2, 3, 4][12, 4, 1]cpu" = auto_functionalized_v2[0];  auto_functionalized_v2 = None
        copy_: "f32[2, 3, 4][12, 4, 1]cpu" = torch.ops.aten.copy_.default(x1, getitem);  x1 = getitem = copy_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[2, 3, 4][12, 4, 1]cpu", arg_1: "f32[2, 3, 4][12, 4, 1]cpu", arg_2: "f32[1, 2, 3][2, 12, 4]cpu"):
            as_strided: "f32[2][2]cpu" = torch.ops.aten.as_strided.default(arg_2, [2], [2], None);  arg_2 = None
            select: "f32[3, 4][4, 1]cpu" = torch.ops.aten.select.int(arg, 0, 1)
            select_1: "f32[4][1]cpu" = torch.ops.aten.select.int(select, 0, 0);  select = None
            slice_1: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(select_1, 0, 2, 4);  select_1 = None
            swap_scale_ = torch.ops.demo.swap_scale_.default(as_strided, slice_1);  as_strided = slice_1 = swap_scale_ = None
            return (arg, arg_1)
