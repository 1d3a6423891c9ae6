# format: 1
# offset: x0 6
# offset: x1 16
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", x1: "f32[3, 4][4, 1]cpu", x2: "f32[][]cpu"):
        slice_1: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 4, 9223372036854775807, 2);  x0 = None
        full_like: "f32[1][1]cpu" = torch.ops.aten.full_like.default(slice_1, 2);  slice_1 = None
        slice_2: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(full_like, 0, 0, 1, 2)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, full_like], [slice_2, slice_2], mutated_arg_indices = '');  subgraph = subgraph_1 = full = full_like = slice_2 = while_loop = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[1][1]cpu", arg_1: "f32[1][2]cpu", arg_2: "f32[1][2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[1][1]cpu", arg_1: "f32[1][2]cpu", arg_2: "f32[1][2]cpu"):
            subgraph = self.subgraph
            subgraph_1 = self.subgraph_1
            auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.while_loop, cond_fn = subgraph, body_fn = subgraph_1, carried_input0 = trip, _carried_input1_base_index = 0, _additional_input0_base_index = 0, _additional_input0_size = (1,), _additional_input0_stride = (2,), _additional_input0_storage_offset = 0, _additional_input1_base_index = 0, _all_bases = [arg_1]);  subgraph = subgraph_1 = None
            getitem: "f32[1][2]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
            copy_: "f32[1][2]cpu" = torch.ops.aten.copy_.default(arg_1, getitem);  arg_1 = getitem = copy_ = None
            return (trip, arg)

        class subgraph(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[1][2]cpu", arg_1: "f32[1][2]cpu", arg_2: "f32[1][2]cpu"):
                lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
                return lt

        class subgraph_1(torch.nn.Module):
            def forward(self, trip: "i64[][]cpu", arg: "f32[1][2]cpu", arg_1: "f32[1][2]cpu", arg_2: "f32[1][2]cpu"):
                copy_: "f32[1][2]cpu" = torch.ops.aten.copy_.default(arg_1, arg_2);  arg_1 = arg_2 = copy_ = None
                return (trip, arg)
