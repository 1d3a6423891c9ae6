# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu"):
        state: "f32[2, 4][4, 1]cpu" = self.state
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(state, 0, 1);  state = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x0], [select], mutated_arg_indices = '');  subgraph = subgraph_1 = full = select = None
        getitem: "f32[4, 4][4, 1]cpu" = while_loop[1];  while_loop = None
        copy_: "f32[4, 4][4, 1]cpu" = torch.ops.aten.copy_.default(getitem, x0);  getitem = x0 = None
        return (copy_,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[4][1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[4][1]cpu"):
            slice_1: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(arg_1, 0, 3, 4, 1);  arg_1 = None
            sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(slice_1)
            gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [arg, slice_1]);  gt = subgraph = subgraph_1 = arg = slice_1 = None
            getitem: "f32[4, 4][4, 1]cpu" = cond[0];  cond = None
            return (trip, getitem)

        class subgraph(torch.nn.Module):
            def forward(self, arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[1][1]cpu"):
                return (arg, arg_1)

        class subgraph_1(torch.nn.Module):
            def forward(self, arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[1][1]cpu"):
                clone: "f32[4, 4][4, 1]cpu" = torch.ops.aten.clone.default(arg);  arg = None
                return (clone, arg_1)
