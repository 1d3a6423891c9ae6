# format: 1
# op: demo::bump_some_(Tensor(a!)? x, Tensor(b!)?[] ys, Tensor by) -> ()
# offset: x0 4
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", x1: "f32[2, 3, 4][12, 4, 1]cpu"):
        full_like: "f32[4, 4][4, 1]cpu" = torch.ops.aten.full_like.default(x0, 3)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x0, full_like], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = None
        getitem: "f32[4, 4][4, 1]cpu" = while_loop[1];  while_loop = None
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(getitem, 0, 0)
        slice_1: "f32[3][1]cpu" = torch.ops.aten.slice.Tensor(select, 0, 1, 9223372036854775807, 1);  select = None
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.bump_some_.default, by = slice_1, _x_base_index = 0, _x_size = (3,), _x_stride = (1,), _x_storage_offset = 5, _ys_length = 2, _ys_0_base_index = 1, _ys_1_base_index = None, _all_bases = [getitem, full_like]);  slice_1 = getitem = full_like = None
        getitem_1: "f32[4, 4][4, 1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        copy_: "f32[4, 4][4, 1]cpu" = torch.ops.aten.copy_.default(x0, getitem_1);  x0 = getitem_1 = copy_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[4, 4][4, 1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[4, 4][4, 1]cpu"):
            return (trip, arg, arg_1)
