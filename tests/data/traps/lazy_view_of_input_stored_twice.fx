# format: 1
# offset: x0 2
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][8, 2]cpu", x1: "f32[6][1]cpu", x2: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(x1)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [x1]);  gt = subgraph = subgraph_1 = None
        getitem: "f32[6][1]cpu" = cond[0];  cond = None
        copy_: "f32[6][1]cpu" = torch.ops.aten.copy_.default(x1, getitem);  copy_ = None
        copy__1: "f32[6][1]cpu" = torch.ops.aten.copy_.default(x1, getitem);  x1 = getitem = copy__1 = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[6][1]cpu"):
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[6][1]cpu"):
            _neg_view: "f32[6][1]cpu" = torch.ops.aten._neg_view.default(arg);  arg = None
            return (_neg_view,)
