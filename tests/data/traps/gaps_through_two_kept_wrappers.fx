# format: 1
# op: demo::bump_some_(Tensor(a!)? x, Tensor(b!)?[] ys, Tensor by) -> ()
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
# range: u766824 0 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[4, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        _local_scalar_dense: "Sym(u766824)" = torch.ops.aten._local_scalar_dense.default(index);  index = None
        select: "f16[4][1]cpu" = torch.ops.aten.select.int(x0, 0, _local_scalar_dense);  _local_scalar_dense = None
        diagonal: "f16[4][5]cpu" = torch.ops.aten.diagonal.default(x0, 0, 0, 1);  x0 = None
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.bump_some_.default, x = diagonal, ys = [select, diagonal], by = diagonal)
        getitem: "f16[4][5]cpu" = auto_functionalized[1];  auto_functionalized = None
        subgraph = self.subgraph
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.invoke_subgraph, subgraph = subgraph, identifier = 'region', _arg0_base_index = 0, _all_bases = [getitem]);  subgraph = getitem = None
        getitem_1: "f16[4][5]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        sum_1: "f16[][]cpu" = torch.ops.aten.sum.default(diagonal);  diagonal = None
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph_1 = self.subgraph_1
        subgraph_2 = self.subgraph_2
        auto_functionalized_v2_1 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.cond, pred = gt, true_fn = subgraph_1, false_fn = subgraph_2, _operand0_base_index = 0, _operand1_base_index = 0, _operand2_base_index = 1, _all_bases = [getitem_1, select]);  gt = subgraph_1 = subgraph_2 = getitem_1 = select = None
        getitem_2: "f16[4][5]cpu" = auto_functionalized_v2_1[1];  auto_functionalized_v2_1 = None
        return (getitem_2,)

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f16[4][5]cpu"):
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f16[4][5]cpu", arg_1: "f16[4][5]cpu", arg_2: "f16[4][1]cpu"):
            select: "f16[][]cpu" = torch.ops.aten.select.int(arg, 0, 2)
            as_strided: "f16[3, 3][4, 1]cpu" = torch.ops.aten.as_strided.default(select, [3, 3], [4, 1], 4);  select = None
            neg: "f16[3, 3][3, 1]cpu" = torch.ops.aten.neg.default(as_strided)
            reverse_out = torch.ops.demo.reverse_out.default(neg, as_strided);  neg = as_strided = reverse_out = None
            return (arg, arg_1)

    class subgraph_2(torch.nn.Module):
        def forward(self, arg: "f16[4][5]cpu", arg_1: "f16[4][5]cpu", arg_2: "f16[4][1]cpu"):
            return (arg, arg)
