# writes no more bytes after the round trip
# format: 1
# op: demo::bump_some_(Tensor(a!)? x, Tensor(b!)?[] ys, Tensor by) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[4][1]cpu", x2: "f32[3, 4][4, 1]cpu"):
        state: "f32[2, 4][4, 1]cpu" = self.state
        cumsum: "f32[2, 4][4, 1]cpu" = torch.ops.aten.cumsum.default(state, 0)
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(x1);  x1 = None
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [state, cumsum, cumsum]);  gt = subgraph = subgraph_1 = state = None
        getitem: "f32[2, 4][4, 1]cpu" = cond[0];  cond = getitem = None
        return (cumsum,)

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[2, 4][4, 1]cpu", arg_1: "f32[2, 4][4, 1]cpu", arg_2: "f32[2, 4][4, 1]cpu"):
            select: "f32[4][1]cpu" = torch.ops.aten.select.int(arg_1, 0, 1);  arg_1 = None
            bump_some_ = torch.ops.demo.bump_some_.default(arg, [select, None], select);  arg = select = bump_some_ = None
            return (arg_2,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[2, 4][4, 1]cpu", arg_1: "f32[2, 4][4, 1]cpu", arg_2: "f32[2, 4][4, 1]cpu"):
            return (arg,)
