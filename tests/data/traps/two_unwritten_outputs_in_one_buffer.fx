# The loop writes neither of the two bases, whose results still have memory of their own.
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 0)
        select_1: "f32[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 3)
        slice_1: "f32[2, 4][4, 1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 0, 2);  x0 = None
        _native_batch_norm_legit_functional = torch.ops.aten._native_batch_norm_legit_functional.default(slice_1, None, None, select, select_1, True, 0.1, 1e-05);  slice_1 = select_1 = None
        getitem: "f32[4][1]cpu" = _native_batch_norm_legit_functional[3];  _native_batch_norm_legit_functional = None
        select_2: "f32[][]cpu" = torch.ops.aten.select.int(getitem, 0, 1)
        slice_2: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(getitem, 0, 3, 4, 1)
        split = torch.ops.aten.split.Tensor(select, 1, 0)
        getitem_1: "f32[1][1]cpu" = split[2];  split = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.while_loop, cond_fn = subgraph, body_fn = subgraph_1, carried_input0 = full, _carried_input1_base_index = 0, _carried_input2_base_index = 1, _carried_input3_base_index = 2, _additional_input0_base_index = 3, _additional_input0_size = (1,), _additional_input0_stride = (1,), _additional_input0_storage_offset = 3, _additional_input1_base_index = 4, _all_bases = [select, select_2, slice_2, getitem, getitem_1]);  subgraph = subgraph_1 = full = select = select_2 = slice_2 = getitem = getitem_1 = None
        getitem_2: "f32[][]cpu" = auto_functionalized_v2[2]
        getitem_3: "f32[1][1]cpu" = auto_functionalized_v2[3];  auto_functionalized_v2 = None
        return (getitem_3, getitem_2)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4][1]cpu", arg_1: "f32[][]cpu", arg_2: "f32[1][1]cpu", arg_3: "f32[1][1]cpu", arg_4: "f32[1][1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[4][1]cpu", arg_1: "f32[][]cpu", arg_2: "f32[1][1]cpu", arg_3: "f32[1][1]cpu", arg_4: "f32[1][1]cpu"):
            return (trip, arg, arg_1, arg_2)
