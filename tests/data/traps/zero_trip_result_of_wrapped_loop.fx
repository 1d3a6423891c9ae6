# format: 1
# offset: x1 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", x1: "f32[4][1]cpu"):
        slice_1: "f32[4][1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 2, 6);  x0 = None
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(x1)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [x1, slice_1]);  gt = subgraph = subgraph_1 = x1 = slice_1 = None
        getitem: "f32[4][1]cpu" = cond[1];  cond = None
        cumsum_: "f32[4][1]cpu" = torch.ops.aten.cumsum_.default(getitem, 0);  getitem = cumsum_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[4][1]cpu", arg_1: "f32[4][1]cpu"):
            slice_1: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(arg_1, 0, 3, 9223372036854775807, 2)
            full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, slice_1, arg_1], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = slice_1 = arg_1 = None
            getitem: "f32[4][1]cpu" = while_loop[2];  while_loop = None
            return (arg, getitem)

        class subgraph(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[1][2]cpu", arg_1: "f32[4][1]cpu"):
                lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
                return lt

        class subgraph_1(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[1][2]cpu", arg_1: "f32[4][1]cpu"):
                select: "f32[][]cpu" = torch.ops.aten.select.int(arg_1, 0, 2)
                full_like: "f32[][]cpu" = torch.ops.aten.full_like.default(select, 3)
                add: "f32[][]cpu" = torch.ops.aten.add.out(full_like, full_like, out = select);  full_like = select = add = None
                neg: "f32[4][1]cpu" = torch.ops.aten.neg.default(arg_1)
                copy: "f32[4][1]cpu" = torch.ops.aten.copy.default(arg_1, neg);  arg_1 = neg = None
                return (trip, arg, copy)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[4][1]cpu", arg_1: "f32[4][1]cpu"):
            return (arg_1, arg_1)
