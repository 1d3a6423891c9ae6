# On the next trip, arg_2 is a view of the attribute that the body writes.
# format: 1
# offset: x1 2
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", x1: "f32[4, 4][4, 1]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(x0, 0)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x0, x0, x0], [unsqueeze], mutated_arg_indices = '');  subgraph = subgraph_1 = full = x0 = unsqueeze = while_loop = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu", arg_1: "f32[][]cpu", arg_2: "f32[][]cpu", arg_3: "f32[1][1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu", arg_1: "f32[][]cpu", arg_2: "f32[][]cpu", arg_3: "f32[1][1]cpu"):
            table6: "f32[4][1]cpu" = self.table6
            slice_1: "f32[3][1]cpu" = torch.ops.aten.slice.Tensor(table6, 0, 0, 3)
            slice_2: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(table6, 0, 3, 9223372036854775807)
            copy: "f32[3][1]cpu" = torch.ops.aten.copy.default(slice_1, arg_2);  slice_1 = None
            cat: "f32[4][1]cpu" = torch.ops.aten.cat.default([copy, slice_2], 0);  copy = slice_2 = None
            copy_: "f32[4][1]cpu" = torch.ops.aten.copy_.default(table6, cat);  table6 = cat = None
            select: "f32[][]cpu" = torch.ops.aten.select.int(copy_, 0, 1);  copy_ = None
            return (trip, arg, arg_2, select)
