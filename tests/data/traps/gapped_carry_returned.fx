# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", x1: "f32[6][2]cpu"):
        ones: "f32[4, 4][4, 1]cpu" = torch.ops.aten.ones.default([4, 4])
        slice_1: "f32[4, 1][4, 1]cpu" = torch.ops.aten.slice.Tensor(ones, 1, 2, 3, 1);  ones = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, slice_1], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = slice_1 = None
        getitem: "f32[4, 1][4, 1]cpu" = while_loop[1];  while_loop = None
        return (getitem,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4, 1][4, 1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4, 1][4, 1]cpu"):
            select: "f32[1][1]cpu" = torch.ops.aten.select.int(arg, 0, 1)
            select_scatter: "f32[4, 1][4, 1]cpu" = torch.ops.aten.select_scatter.default(arg, select, 0, -4);  arg = select = None
            return (trip, select_scatter)
