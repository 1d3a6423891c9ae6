# A branch returns another stride for a dimension of size 1 than the result's type gives.
# format: 1
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        as_strided: "f32[2, 2][5, 2]cpu" = torch.ops.aten.as_strided.default(x0, [2, 2], [5, 2], 8);  x0 = None
        t: "f32[2, 2][2, 5]cpu" = torch.ops.aten.t.default(as_strided);  as_strided = None
        cumsum: "f32[2, 2][2, 1]cpu" = torch.ops.aten.cumsum.default(t, 1);  t = None
        diagonal: "f32[1][3]cpu" = torch.ops.aten.diagonal.default(cumsum, 1, 0, 1)
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(diagonal)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [diagonal, diagonal, cumsum]);  gt = subgraph = subgraph_1 = diagonal = cumsum = None
        getitem: "f32[1][1]cpu" = cond[1];  cond = None
        full_like: "f32[1][1]cpu" = torch.ops.aten.full_like.default(getitem, 0);  getitem = None
        all_reduce: "f32[1][1]cpu" = torch.ops._c10d_functional.all_reduce.default(full_like, 'sum', '0');  full_like = all_reduce = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[1][3]cpu", arg_1: "f32[1][3]cpu", arg_2: "f32[2, 2][2, 1]cpu"):
            add: "f32[1][1]cpu" = torch.ops.aten.add.Tensor(arg_1, arg);  arg_1 = None
            return (arg, add, arg_2)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[1][3]cpu", arg_1: "f32[1][3]cpu", arg_2: "f32[2, 2][2, 1]cpu"):
            return (arg, arg, arg_2)
