# The branch's operands differ only in the strides of dimensions of size 1, and a store between them needs those.
# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        slice_1: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 0, 1)
        slice_2: "f32[3][1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 1, 9223372036854775807);  x0 = None
        select: "f32[][]cpu" = torch.ops.aten.select.int(slice_1, 0, 0);  slice_1 = None
        full_like: "f32[3][1]cpu" = torch.ops.aten.full_like.default(slice_2, 3);  slice_2 = None
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(select, 1);  select = None
        expand: "f32[2, 3][0, 1]cpu" = torch.ops.aten.expand.default(full_like, [2, -1]);  full_like = None
        slice_3: "f32[2, 1][0, 1]cpu" = torch.ops.aten.slice.Tensor(expand, 1, 2, 3, 1);  expand = None
        slice_4: "f32[1, 1][0, 1]cpu" = torch.ops.aten.slice.Tensor(slice_3, 0, 0, 1, 1);  slice_3 = None
        t: "f32[1, 1][1, 0]cpu" = torch.ops.aten.t.default(slice_4)
        lt: "b8[1, 1][1, 1]cpu" = torch.ops.aten.lt.Tensor(t, slice_4);  slice_4 = None
        copy: "f32[1, 1][1, 0]cpu" = torch.ops.aten.copy.default(t, lt);  t = lt = None
        t_1: "f32[1, 1][0, 1]cpu" = torch.ops.aten.t.default(copy)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [t_1, copy]);  gt = subgraph = subgraph_1 = t_1 = copy = None
        getitem: "f32[1, 1][0, 1]cpu" = cond[0];  cond = None
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(getitem);  getitem = None
        return (sum_1,)

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[1, 1][0, 1]cpu", arg_1: "f32[1, 1][1, 0]cpu"):
            select: "f32[1][1]cpu" = torch.ops.aten.select.int(arg_1, 1, 0);  arg_1 = None
            select_1: "f32[1][1]cpu" = torch.ops.aten.select.int(arg, 0, 0)
            copy_: "f32[1][1]cpu" = torch.ops.aten.copy_.default(select, select_1);  select = select_1 = copy_ = None
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[1, 1][0, 1]cpu", arg_1: "f32[1, 1][1, 0]cpu"):
            clone: "f32[1, 1][0, 1]cpu" = torch.ops.aten.clone.default(arg);  arg = None
            return (clone,)
