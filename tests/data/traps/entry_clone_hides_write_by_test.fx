# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f16[4, 4][4, 1]cpu", x2: "f32[2, 4][1, 2]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop_stack_output = torch.ops.higher_order.while_loop_stack_output(subgraph, subgraph_1, [full, x0], [x2]);  subgraph = subgraph_1 = full = x0 = x2 = while_loop_stack_output = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4][1]cpu", arg_1: "f32[2, 4][1, 2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4][1]cpu", arg_1: "f32[2, 4][1, 2]cpu"):
            slice_1: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(arg, 0, 1, 2, 1)
            unbind = torch.ops.aten.unbind.int(slice_1, 0);  slice_1 = None
            getitem: "f32[][]cpu" = unbind[0];  unbind = None
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            while_loop_stack_output = torch.ops.higher_order.while_loop_stack_output(subgraph, subgraph_1, [trip, arg], [getitem]);  subgraph = subgraph_1 = getitem = while_loop_stack_output = None
            return (trip, arg)

        class subgraph(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[4][1]cpu", arg_1: "f32[][]cpu"):
                select: "f32[][]cpu" = torch.ops.aten.select.int(arg, 0, 2)
                copy_: "f32[][]cpu" = torch.ops.aten.copy_.default(arg_1, select);  arg_1 = select = copy_ = None
                sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(arg);  arg = None
                gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
                return gt

        class subgraph_1(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[4][1]cpu", arg_1: "f32[][]cpu"):
                full_like: "f32[4][1]cpu" = torch.ops.aten.full_like.default(arg, 0)
                copy: "f32[4][1]cpu" = torch.ops.aten.copy.default(arg, full_like);  arg = full_like = None
                return (trip, copy)
