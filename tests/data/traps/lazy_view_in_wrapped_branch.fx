# writes no more: a lazy view inside a wrapped call says nothing of its base outside.
# format: 1
# op: demo::bump_all_(Tensor(a!)[] xs) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu"):
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(x0)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [x0]);  gt = subgraph = subgraph_1 = x0 = None
        getitem: "f32[4, 4][4, 1]cpu" = cond[0];  cond = getitem = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[4, 4][4, 1]cpu"):
            expand: "f32[2, 4, 4][0, 4, 1]cpu" = torch.ops.aten.expand.default(arg, [2, -1, -1])
            slice_1: "f32[2, 4, 1][0, 4, 1]cpu" = torch.ops.aten.slice.Tensor(expand, 2, 3, 4, 1);  expand = None
            split = torch.ops.aten.split.Tensor(slice_1, 2, 1);  slice_1 = None
            getitem: "f32[2, 2, 1][0, 4, 1]cpu" = split[0];  split = None
            select: "f32[2, 1][4, 1]cpu" = torch.ops.aten.select.int(getitem, 0, 0)
            _neg_view: "f32[2, 2, 1][0, 4, 1]cpu" = torch.ops.aten._neg_view.default(getitem);  getitem = None
            slice_2: "f32[1, 2, 1][0, 4, 1]cpu" = torch.ops.aten.slice.Tensor(_neg_view, 0, 1, 2, 1);  _neg_view = None
            bump_all_ = torch.ops.demo.bump_all_.default([select, slice_2]);  select = slice_2 = bump_all_ = None
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[4, 4][4, 1]cpu"):
            return (arg,)
