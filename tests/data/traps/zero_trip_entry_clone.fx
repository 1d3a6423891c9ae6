# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[4, 4][4, 1]cpu"):
        select: "f32[][]cpu" = torch.ops.aten.select.int(x0, 0, 0)
        select_1: "f32[4][1]cpu" = torch.ops.aten.select.int(x1, 0, 0);  x1 = None
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(select, 1)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [select]);  gt = subgraph = subgraph_1 = select = None
        getitem: "f32[][]cpu" = cond[0];  cond = None
        copy_: "f32[4][1]cpu" = torch.ops.aten.copy_.default(x0, select_1);  x0 = select_1 = copy_ = None
        return (getitem,)

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[][]cpu"):
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[][]cpu"):
            full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, arg], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = arg = None
            getitem: "f32[][]cpu" = while_loop[1];  while_loop = None
            return (getitem,)

        class subgraph(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu"):
                lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
                return lt

        class subgraph_1(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu"):
                copy: "f32[][]cpu" = torch.ops.aten.copy.default(arg, arg);  arg = None
                return (trip, copy)
