# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[4][1]cpu", x1: "f32[][]cpu", index: "i64[1][1]cpu"):
        select: "f16[][]cpu" = torch.ops.aten.select.int(x0, 0, 2);  x0 = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x1, select, select], [select, x1], mutated_arg_indices = '');  subgraph = subgraph_1 = full = select = None
        getitem: "f32[][]cpu" = while_loop[1];  while_loop = None
        copy_: "f32[][]cpu" = torch.ops.aten.copy_.default(getitem, x1);  x1 = copy_ = None
        return (getitem,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu", arg_1: "f16[][]cpu", arg_2: "f16[][]cpu", arg_3: "f16[][]cpu", arg_4: "f32[][]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu", arg_1: "f16[][]cpu", arg_2: "f16[][]cpu", arg_3: "f16[][]cpu", arg_4: "f32[][]cpu"):
            return (trip, arg_4, arg_1, arg_2)
