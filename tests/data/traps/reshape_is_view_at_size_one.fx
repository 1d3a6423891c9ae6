# format: 1
# op: prims::_make_token() -> Tensor
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
# range: s0 3 64
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0, 4][1, s0]cpu", index: "i64[1][1]cpu"):
        select: "f32[4][s0]cpu" = torch.ops.aten.select.int(x0, 0, 1)
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(select);  select = None
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        slice_1: "f32[(s0//2), 4][2, s0]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 1, 9223372036854775807, 2);  x0 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [slice_1, slice_1]);  gt = subgraph = subgraph_1 = cond = None
        reshape: "f32[4*(s0//2)][1]cpu" = torch.ops.aten.reshape.default(slice_1, [-1]);  slice_1 = None
        slice_2: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(reshape, 0, 0, 2, 1);  reshape = None
        slice_3: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(slice_2, 0, 1, 2, 1)
        select_1: "f32[][]cpu" = torch.ops.aten.select.int(slice_3, 0, 0)
        copy: "f32[1][1]cpu" = torch.ops.aten.copy.default(slice_3, select_1);  slice_3 = select_1 = None
        slice_scatter: "f32[2][1]cpu" = torch.ops.aten.slice_scatter.default(slice_2, copy, 0, 1, 2, 1);  slice_2 = copy = None
        _make_token: "f32[0][1]cpu" = torch.ops.prims._make_token.default()
        with_effects = torch.ops.higher_order.with_effects(_make_token, torch.ops._c10d_functional.all_reduce.default, slice_scatter, 'sum', '0');  _make_token = slice_scatter = with_effects = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[(s0//2), 4][2, s0]cpu", arg_1: "f32[(s0//2), 4][2, s0]cpu"):
            return (arg, arg)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[(s0//2), 4][2, s0]cpu", arg_1: "f32[(s0//2), 4][2, s0]cpu"):
            full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, arg_1], [arg], mutated_arg_indices = '');  subgraph = subgraph_1 = full = arg_1 = while_loop = None
            return (arg, arg)

        class subgraph(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[(s0//2), 4][2, s0]cpu", arg_1: "f32[(s0//2), 4][2, s0]cpu"):
                lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
                return lt

        class subgraph_1(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[(s0//2), 4][2, s0]cpu", arg_1: "f32[(s0//2), 4][2, s0]cpu"):
                return (trip, arg_1)
