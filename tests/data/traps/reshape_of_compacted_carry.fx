# format: 1
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f16[4][2]cpu", x2: "f32[2, 3, 4][24, 8, 2]cpu"):
        slice_1: "f32[2, 2, 4][24, 8, 2]cpu" = torch.ops.aten.slice.Tensor(x2, 1, 0, 2, 1);  x2 = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, slice_1, slice_1], [], mutated_arg_indices = '');  subgraph = subgraph_1 = None
        getitem: "f32[2, 2, 4][24, 8, 2]cpu" = while_loop[1];  while_loop = None
        subgraph_2 = self.subgraph_2
        subgraph_3 = self.subgraph_3
        while_loop_1 = torch.ops.higher_order.while_loop(subgraph_2, subgraph_3, [full, getitem, slice_1], [], mutated_arg_indices = '');  subgraph_2 = subgraph_3 = while_loop_1 = None
        slice_2: "f32[1, 2, 4][24, 8, 2]cpu" = torch.ops.aten.slice.Tensor(slice_1, 0, 0, 1);  slice_1 = None
        rand_like: "f32[1, 2, 4][8, 4, 1]cpu" = torch.ops.aten.rand_like.default(slice_2);  slice_2 = None
        subgraph_4 = self.subgraph_4
        subgraph_5 = self.subgraph_5
        while_loop_2 = torch.ops.higher_order.while_loop(subgraph_4, subgraph_5, [full, rand_like, getitem], [], mutated_arg_indices = '');  subgraph_4 = subgraph_5 = full = rand_like = getitem = while_loop_2 = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 2, 4][24, 8, 2]cpu", arg_1: "f32[2, 2, 4][24, 8, 2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 2, 4][24, 8, 2]cpu", arg_1: "f32[2, 2, 4][24, 8, 2]cpu"):
            return (trip, arg, arg_1)

    class subgraph_2(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 2, 4][24, 8, 2]cpu", arg_1: "f32[2, 2, 4][24, 8, 2]cpu"):
            sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(arg_1);  arg_1 = None
            gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
            return gt

    class subgraph_3(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 2, 4][24, 8, 2]cpu", arg_1: "f32[2, 2, 4][24, 8, 2]cpu"):
            reshape: "f32[16][1]cpu" = torch.ops.aten.reshape.default(arg, [-1])
            select: "f32[][]cpu" = torch.ops.aten.select.int(reshape, 0, 5)
            select_1: "f32[][]cpu" = torch.ops.aten.select.int(reshape, 0, 14);  reshape = None
            copy_: "f32[][]cpu" = torch.ops.aten.copy_.default(select, select_1);  select = select_1 = copy_ = None
            return (trip, arg, arg)

    class subgraph_4(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[1, 2, 4][8, 4, 1]cpu", arg_1: "f32[2, 2, 4][24, 8, 2]cpu"):
            sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(arg_1);  arg_1 = None
            gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
            return gt

    class subgraph_5(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[1, 2, 4][8, 4, 1]cpu", arg_1: "f32[2, 2, 4][24, 8, 2]cpu"):
            reshape: "f32[2, 4][4, 1]cpu" = torch.ops.aten.reshape.default(arg, [2, -1])
            full_like: "f32[2, 2, 4][8, 4, 1]cpu" = torch.ops.aten.full_like.default(arg_1, 2)
            subgraph = self.subgraph
            auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.invoke_subgraph, subgraph = subgraph, identifier = 'region', _arg0_base_index = 0, _arg1_base_index = 1, _arg2_base_index = 2, _all_bases = [arg_1, full_like, reshape]);  subgraph = full_like = reshape = auto_functionalized_v2 = None
            return (trip, arg, arg_1)

        class subgraph(torch.nn.Module):
            def forward(self, arg: "f32[2, 2, 4][24, 8, 2]cpu", arg_1: "f32[2, 2, 4][8, 4, 1]cpu", arg_2: "f32[2, 4][4, 1]cpu"):
                all_reduce: "f32[2, 2, 4][8, 4, 1]cpu" = torch.ops._c10d_functional.all_reduce.default(arg_1, 'sum', '0');  all_reduce = None
                return (arg, arg_1)
