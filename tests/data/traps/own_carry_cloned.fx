# writes no more bytes after the round trip
# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f32[4][1]cpu", x2: "f32[6][1]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x2, x1, x2], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = x1 = x2 = None
        getitem: "f32[6][1]cpu" = while_loop[1];  while_loop = None
        return (getitem,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[6][1]cpu", arg_1: "f32[4][1]cpu", arg_2: "f32[6][1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[6][1]cpu", arg_1: "f32[4][1]cpu", arg_2: "f32[6][1]cpu"):
            full: "i64[1][1]cpu" = torch.ops.aten.full.default([1], 1, dtype = torch.int64)
            select: "f32[][]cpu" = torch.ops.aten.select.int(arg_1, 0, 0)
            index_put_: "f32[4][1]cpu" = torch.ops.aten.index_put_.default(arg_1, [full], select, False);  arg_1 = full = select = None
            return (trip, arg, index_put_, arg)
