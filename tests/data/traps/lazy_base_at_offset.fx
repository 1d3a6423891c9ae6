# format: 1
# op: demo::add_one_(Tensor(a!) x) -> ()
# traits: demo::add_one_ elementwise = True
# range: s0 3 64
# offset: x1 2
# kernel: 0 writes = ['other', 'out']
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[s0, 4][4, 1]cpu", x1: "f16[s0, 4][4, 1]cpu"):
        _neg_view: "f16[s0, 4][4, 1]cpu" = torch.ops.aten._neg_view.default(x1)
        slice_1: "f16[s0, 1][4, 2]cpu" = torch.ops.aten.slice.Tensor(x1, 1, 2, 4, 2)
        sum_1: "f16[][]cpu" = torch.ops.aten.sum.default(x1)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.cond, pred = gt, true_fn = subgraph, false_fn = subgraph_1, _operand0_base_index = 0, _operand1_base_index = 1, _operand2_base_index = 2, _all_bases = [x1, slice_1, _neg_view]);  gt = subgraph = subgraph_1 = x1 = slice_1 = _neg_view = None
        getitem: "f16[s0, 1][4, 2]cpu" = auto_functionalized_v2[2];  auto_functionalized_v2 = None
        select: "f16[s0][4]cpu" = torch.ops.aten.select.int(getitem, 1, 0);  getitem = None
        add_one_ = torch.ops.demo.add_one_.default(select);  select = add_one_ = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f16[s0, 4][4, 1]cpu", arg_1: "f16[s0, 1][4, 2]cpu", arg_2: "f16[s0, 4][4, 1]cpu"):
            triton_kernel_wrapper_mutation = torch.ops.higher_order.triton_kernel_wrapper_mutation(kernel_idx = 0, constant_args_idx = 0, grid = [[1, 1, 1]], tma_descriptor_metadata = {}, kwargs = {'other': arg, 'out': arg_2, 'n': 4});  arg_2 = triton_kernel_wrapper_mutation = None
            return (arg,)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f16[s0, 4][4, 1]cpu", arg_1: "f16[s0, 1][4, 2]cpu", arg_2: "f16[s0, 4][4, 1]cpu"):
            return (arg,)
