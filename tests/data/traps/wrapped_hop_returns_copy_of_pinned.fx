# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", x1: "f32[4, 4][1, 4]cpu", index: "i64[1][1]cpu"):
        view: "i32[4, 4][1, 4]cpu" = torch.ops.aten.view.dtype(x1, torch.int32)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, view, x1], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = view = x1 = while_loop = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "i32[4, 4][1, 4]cpu", arg_1: "f32[4, 4][1, 4]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "i32[4, 4][1, 4]cpu", arg_1: "f32[4, 4][1, 4]cpu"):
            copy_: "i32[4, 4][1, 4]cpu" = torch.ops.aten.copy_.default(arg, arg_1)
            full_like: "i32[4, 4][1, 4]cpu" = torch.ops.aten.full_like.default(copy_, 1)
            slice_1: "i32[4, 1][1, 4]cpu" = torch.ops.aten.slice.Tensor(copy_, 1, 3, 4, 1)
            subgraph = self.subgraph
            scan = torch.ops.higher_order.scan(subgraph, [copy_, arg, full_like], [arg], [slice_1]);  subgraph = copy_ = full_like = arg = slice_1 = None
            getitem: "i32[4, 4][1, 4]cpu" = scan[0];  scan = None
            return (trip, getitem, arg_1)

        class subgraph(torch.nn.Module):
            def forward(self, arg: "i32[4, 4][1, 4]cpu", arg_1: "i32[4, 4][1, 4]cpu", arg_2: "i32[4, 4][1, 4]cpu", arg_3: "i32[4][4]cpu", arg_4: "i32[4, 1][1, 4]cpu"):
                t: "i32[4, 4][4, 1]cpu" = torch.ops.aten.t.default(arg_2)
                select: "i32[4][1]cpu" = torch.ops.aten.select.int(t, 0, 3);  t = None
                unfold: "i32[3, 2][1, 1]cpu" = torch.ops.aten.unfold.default(select, 0, 2, 1);  select = None
                diagonal: "i32[2][2]cpu" = torch.ops.aten.diagonal.default(unfold, -1, 0, 1);  unfold = None
                select_1: "i32[4][4]cpu" = torch.ops.aten.select.int(arg_2, 0, 3)
                slice_1: "i32[2][4]cpu" = torch.ops.aten.slice.Tensor(select_1, 0, 1, 3);  select_1 = None
                add_: "i32[2][2]cpu" = torch.ops.aten.add_.Tensor(diagonal, slice_1);  diagonal = slice_1 = add_ = None
                return (arg, arg_1, arg_2, arg)
