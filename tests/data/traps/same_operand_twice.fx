# writes no more bytes after the round trip
# format: 1
# op: demo::accumulate_(Tensor(a!) acc, Tensor x) -> Tensor
# offset: x1 4
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][4, 1]cpu", x1: "f32[2, 4][1, 2]cpu", index: "i64[1][1]cpu"):
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(x1)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [x1, x1]);  gt = subgraph = subgraph_1 = x1 = None
        getitem: "f32[2, 4][1, 2]cpu" = cond[1];  cond = None
        accumulate_: "f32[2, 4][4, 1]cpu" = torch.ops.demo.accumulate_.default(getitem, x0);  getitem = x0 = accumulate_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[2, 4][1, 2]cpu", arg_1: "f32[2, 4][1, 2]cpu"):
            return (arg, arg)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[2, 4][1, 2]cpu", arg_1: "f32[2, 4][1, 2]cpu"):
            mul_: "f32[2, 4][1, 2]cpu" = torch.ops.aten.mul_.Tensor(arg, arg);  arg = None
            return (mul_, arg_1)
