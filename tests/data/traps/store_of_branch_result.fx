# writes no more bytes: the branch returns x0 or another tensor, and storing either needs no clone
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", x1: "f32[][]cpu"):
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(x1, 1)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [x0, x0]);  gt = subgraph = subgraph_1 = None
        getitem: "f32[4, 4][4, 1]cpu" = cond[0];  cond = None
        copy_: "f32[4, 4][4, 1]cpu" = torch.ops.aten.copy_.default(x0, getitem);  getitem = copy_ = None
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 2);  x0 = None
        select_1: "f32[][]cpu" = torch.ops.aten.select.int(select, 0, 1);  select = None
        as_strided_scatter: "f32[][]cpu" = torch.ops.aten.as_strided_scatter.default(x1, select_1, [], [], 0);  x1 = select_1 = as_strided_scatter = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[4, 4][4, 1]cpu"):
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[4, 4][4, 1]cpu", arg_1: "f32[4, 4][4, 1]cpu"):
            return (arg_1,)
