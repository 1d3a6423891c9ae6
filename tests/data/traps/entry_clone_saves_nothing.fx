# writes no more bytes after the round trip
# format: 1
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][4, 1]cpu"):
        state: "f32[2, 4][4, 1]cpu" = self.state
        expand: "f32[2, 2, 4][0, 4, 1]cpu" = torch.ops.aten.expand.default(state, [2, -1, -1])
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, state, state], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = state = while_loop = None
        clone: "f32[2, 2, 4][8, 4, 1]cpu" = torch.ops.aten.clone.default(expand);  expand = None
        return (clone,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 4][4, 1]cpu", arg_1: "f32[2, 4][4, 1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 4][4, 1]cpu", arg_1: "f32[2, 4][4, 1]cpu"):
            all_reduce: "f32[2, 4][4, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(arg, 'sum', '0');  arg = None
            return (trip, all_reduce, arg_1)
