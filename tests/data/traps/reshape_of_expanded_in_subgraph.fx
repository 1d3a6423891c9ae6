# format: 1
# range: u0 1 9223372036854775807
# range: u1 1 9223372036854775807
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", index: "i64[1][1]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.while_loop_stack_output, arg0 = subgraph, arg1 = subgraph_1, arg3 = [], _arg2_length = 2, _arg2_0 = full, _arg2_1_base_index = 0, _all_bases = [x0]);  subgraph = subgraph_1 = x0 = None
        getitem: "f32[u0][1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        expand: "f32[2, u0][0, 1]cpu" = torch.ops.aten.expand.default(getitem, [2, -1])
        reshape: "f32[2*u0][1]cpu" = torch.ops.aten.reshape.default(expand, [-1]);  expand = None
        subgraph_2 = self.subgraph_2
        subgraph_3 = self.subgraph_3
        while_loop_stack_output = torch.ops.higher_order.while_loop_stack_output(subgraph_2, subgraph_3, [full, getitem, getitem], [reshape]);  subgraph_2 = subgraph_3 = full = getitem = reshape = None
        getitem_1: "f32[u1, u0][u0, 1]cpu" = while_loop_stack_output[1];  while_loop_stack_output = None
        t: "f32[u0, u1][1, u0]cpu" = torch.ops.aten.t.default(getitem_1)
        mm: "f32[u1, u1][u1, 1]cpu" = torch.ops.aten.mm.default(getitem_1, t);  getitem_1 = None
        mm_1: "f32[u0, u1][u1, 1]cpu" = torch.ops.aten.mm.default(t, mm);  t = mm = None
        return (mm_1,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[][]cpu"):
            return (trip, arg)

    class subgraph_2(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[u0][1]cpu", arg_1: "f32[u0][1]cpu", arg_2: "f32[2*u0][1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_3(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[u0][1]cpu", arg_1: "f32[u0][1]cpu", arg_2: "f32[2*u0][1]cpu"):
            sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(arg)
            gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
            subgraph = self.subgraph
            cond = torch.ops.higher_order.cond(gt, subgraph, subgraph, [arg_2, arg]);  gt = subgraph = arg_2 = cond = None
            return (trip, arg, arg_1)

        class subgraph(torch.nn.Module):
            def forward(self, arg: "f32[2*u0][1]cpu", arg_1: "f32[u0][1]cpu"):
                neg: "f32[2*u0][1]cpu" = torch.ops.aten.neg.default(arg)
                copy_: "f32[2*u0][1]cpu" = torch.ops.aten.copy_.default(arg, neg);  arg = neg = None
                return (copy_, arg_1)
