# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[2, 4][4, 1]cpu", x1: "f32[][]cpu"):
        select: "f16[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 1)
        slice_1: "f16[1][2]cpu" = torch.ops.aten.slice.Tensor(select, 0, 3, 4, 2);  select = None
        subgraph = self.subgraph
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.invoke_subgraph, subgraph = subgraph, identifier = 'region', _arg0_base_index = 0, _arg0_size = (1, 4), _arg0_stride = (8, 1), _arg0_storage_offset = 4, _arg1_base_index = 1, _arg2_base_index = 1, _all_bases = [x0, slice_1]);  subgraph = slice_1 = None
        getitem: "f16[2, 4][4, 1]cpu" = auto_functionalized_v2[3];  auto_functionalized_v2 = None
        copy_: "f16[2, 4][4, 1]cpu" = torch.ops.aten.copy_.default(x0, getitem);  x0 = getitem = copy_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f16[1, 4][8, 1]cpu", arg_1: "f16[1][2]cpu", arg_2: "f16[1][2]cpu"):
            _neg_view: "f16[1, 4][8, 1]cpu" = torch.ops.aten._neg_view.default(arg)
            copy_: "f16[1, 4][8, 1]cpu" = torch.ops.aten.copy_.default(arg, _neg_view);  _neg_view = copy_ = None
            return (arg, arg_1, arg_1)
