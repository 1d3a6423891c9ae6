# writes no more bytes after the round trip
# format: 1
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
# range: s0 3 64
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0][2]cpu"):
        full_like: "f32[s0][1]cpu" = torch.ops.aten.full_like.default(x0, 1)
        sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(x0)
        gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [x0, x0, full_like]);  gt = subgraph = subgraph_1 = x0 = full_like = cond = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[s0][2]cpu", arg_1: "f32[s0][2]cpu", arg_2: "f32[s0][1]cpu"):
            return (arg, arg, arg_2)

    class subgraph_1(torch.nn.Module):
        def forward(self, arg: "f32[s0][2]cpu", arg_1: "f32[s0][2]cpu", arg_2: "f32[s0][1]cpu"):
            sum_1: "f32[][]cpu" = torch.ops.aten.sum.default(arg)
            gt: "b8[][]cpu" = torch.ops.aten.gt.Scalar(sum_1, 1);  sum_1 = None
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            cond = torch.ops.higher_order.cond(gt, subgraph, subgraph_1, [arg]);  gt = subgraph = subgraph_1 = cond = None
            return (arg, arg_1, arg_2)

        class subgraph(torch.nn.Module):
            def forward(self, arg: "f32[s0][2]cpu"):
                return (arg,)

        class subgraph_1(torch.nn.Module):
            def forward(self, arg: "f32[s0][2]cpu"):
                swap_scale_ = torch.ops.demo.swap_scale_.default(arg, arg);  swap_scale_ = None
                contiguous: "f32[s0][1]cpu" = torch.ops.aten.contiguous.default(arg)
                full: "i64[1][1]cpu" = torch.ops.aten.full.default([1], 0, dtype = torch.int64)
                select: "f32[][]cpu" = torch.ops.aten.select.int(contiguous, 0, 0)
                index_put_: "f32[s0][1]cpu" = torch.ops.aten.index_put_.default(contiguous, [full], select, False);  contiguous = full = select = index_put_ = None
                return (arg,)
