# writes no more bytes after the round trip
# format: 1
# range: u0 1 9223372036854775807
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[4][1]cpu", x1: "f32[2, 3, 4][12, 4, 1]cpu"):
        unbind = torch.ops.aten.unbind.int(x0, 0);  x0 = None
        getitem: "f16[][]cpu" = unbind[3];  unbind = None
        unsqueeze: "f16[1][1]cpu" = torch.ops.aten.unsqueeze.default(getitem, 0)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop_stack_output = torch.ops.higher_order.while_loop_stack_output(subgraph, subgraph_1, [full, x1, x1, unsqueeze], [getitem]);  subgraph = subgraph_1 = full = x1 = unsqueeze = getitem = None
        getitem_1: "f32[u0, 2, 3, 4][24, 12, 4, 1]cpu" = while_loop_stack_output[1];  while_loop_stack_output = None
        return (getitem_1,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 3, 4][12, 4, 1]cpu", arg_1: "f32[2, 3, 4][12, 4, 1]cpu", arg_2: "f16[1][1]cpu", arg_3: "f16[][]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 3, 4][12, 4, 1]cpu", arg_1: "f32[2, 3, 4][12, 4, 1]cpu", arg_2: "f16[1][1]cpu", arg_3: "f16[][]cpu"):
            copy: "f32[2, 3, 4][12, 4, 1]cpu" = torch.ops.aten.copy.default(arg, arg_1);  arg = arg_1 = None
            return (trip, copy, copy, arg_2)
