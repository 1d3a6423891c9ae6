# format: 1
# op: _c10d_functional::all_reduce_(Tensor(a!) input, str reduce_op, Any group_name) -> Tensor(a!)
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        split = torch.ops.aten.split.Tensor(x0, 1, 0);  x0 = None
        getitem: "f32[1][1]cpu" = split[0];  split = None
        _to_copy: "f16[1][1]cpu" = torch.ops.aten._to_copy.default(getitem, dtype = torch.float16);  getitem = None
        expand: "f16[2, 1][0, 1]cpu" = torch.ops.aten.expand.default(_to_copy, [2, -1]);  _to_copy = None
        transpose: "f16[1, 2][1, 0]cpu" = torch.ops.aten.transpose.int(expand, 0, 1);  expand = None
        slice_1: "f16[1, 1][1, 0]cpu" = torch.ops.aten.slice.Tensor(transpose, 1, 1, 9223372036854775807, 2);  transpose = None
        sum_1: "f16[][]cpu" = torch.ops.aten.sum.default(slice_1)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [slice_1]);  gt = subgraph = subgraph_1 = slice_1 = cond = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f16[1, 1][1, 0]cpu"):
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f16[1, 1][1, 0]cpu"):
            full_like: "f16[1, 1][1, 0]cpu" = torch.ops.aten.full_like.default(arg, 1)
            add: "f16[1, 1][1, 1]cpu" = torch.ops.aten.add.Tensor(full_like, full_like);  full_like = None
            all_reduce_: "f16[1, 1][1, 1]cpu" = torch.ops._c10d_functional.all_reduce_.default(add, 'sum', '0');  add = all_reduce_ = None
            return (arg,)
