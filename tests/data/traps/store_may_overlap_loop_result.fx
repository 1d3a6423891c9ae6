# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", x1: "f32[][]cpu", x2: "f32[4, 4][8, 2]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x1, x2, x0], [x2], mutated_arg_indices = '');  subgraph = subgraph_1 = full = x1 = x0 = None
        getitem: "f32[4, 4][8, 2]cpu" = while_loop[2];  while_loop = None
        transpose: "f32[4, 4][2, 8]cpu" = torch.ops.aten.transpose.int(getitem, 0, 1);  getitem = None
        copy_: "f32[4, 4][8, 2]cpu" = torch.ops.aten.copy_.default(x2, transpose);  x2 = transpose = copy_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu", arg_1: "f32[4, 4][8, 2]cpu", arg_2: "f32[6][1]cpu", arg_3: "f32[4, 4][8, 2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu", arg_1: "f32[4, 4][8, 2]cpu", arg_2: "f32[6][1]cpu", arg_3: "f32[4, 4][8, 2]cpu"):
            t: "f32[4, 4][2, 8]cpu" = torch.ops.aten.t.default(arg_1);  arg_1 = None
            full: "i64[1][1]cpu" = torch.ops.aten.full.default([1], 1, dtype = torch.int64)
            select: "f32[4][8]cpu" = torch.ops.aten.select.int(t, 0, 1)
            index_put: "f32[4, 4][1, 4]cpu" = torch.ops.aten.index_put.default(t, [full], select, True);  full = select = None
            slice_scatter: "f32[4, 4][2, 8]cpu" = torch.ops.aten.slice_scatter.default(t, index_put, 1, 0, 9223372036854775807, 1);  t = index_put = None
            t_1: "f32[4, 4][8, 2]cpu" = torch.ops.aten.t.default(slice_scatter);  slice_scatter = None
            return (trip, arg, t_1, arg_2)
