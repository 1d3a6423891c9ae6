# format: 1
# offset: x0 6
# offset: x1 4
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f32[2, 4][8, 2]cpu", x2: "f32[][]cpu", index: "i64[1][1]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.while_loop, cond_fn = subgraph, body_fn = subgraph_1, carried_input0 = full, _carried_input1_base_index = 0, _additional_input0_base_index = 0, _additional_input1_base_index = 0, _all_bases = [x0]);  subgraph = subgraph_1 = full = None
        getitem: "f32[2, 3, 4][12, 4, 1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        select: "f32[3, 4][4, 1]cpu" = torch.ops.aten.select.int(getitem, 0, 0)
        unsqueeze: "f32[3, 1, 4][4, 4, 1]cpu" = torch.ops.aten.unsqueeze.default(select, 1)
        transpose: "f32[4, 1, 3][1, 4, 4]cpu" = torch.ops.aten.transpose.int(unsqueeze, 2, 0);  unsqueeze = None
        subgraph_2 = self.subgraph_2
        map_impl = torch.ops.higher_order.map_impl(subgraph_2, [select], [transpose]);  subgraph_2 = select = transpose = map_impl = None
        copy_: "f32[2, 3, 4][12, 4, 1]cpu" = torch.ops.aten.copy_.default(x0, getitem);  x0 = getitem = copy_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 3, 4][12, 4, 1]cpu", arg_1: "f32[2, 3, 4][12, 4, 1]cpu", arg_2: "f32[2, 3, 4][12, 4, 1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 3, 4][12, 4, 1]cpu", arg_1: "f32[2, 3, 4][12, 4, 1]cpu", arg_2: "f32[2, 3, 4][12, 4, 1]cpu"):
            return (trip, arg)

    class subgraph_2(torch.nn.Module):
        def forward(self, arg: "f32[4][1]cpu", arg_1: "f32[4, 1, 3][1, 4, 4]cpu"):
            uniform_: "f32[4][1]cpu" = torch.ops.aten.uniform_.default(arg);  uniform_ = None
            return (arg,)
