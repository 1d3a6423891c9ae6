# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][2]cpu", x1: "f32[4][1]cpu"):
        slice_1: "f32[2][2]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 1, 3, 1)
        unfold: "f32[1, 2][2, 2]cpu" = torch.ops.aten.unfold.default(slice_1, 0, 2, 1)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.while_loop, cond_fn = subgraph, body_fn = subgraph_1, carried_input0 = full, _carried_input1_base_index = 0, _carried_input1_size = (1, 2), _carried_input1_stride = (2, 2), _carried_input1_storage_offset = 2, _additional_input0_base_index = 0, _additional_input0_size = (1, 2), _additional_input0_stride = (2, 2), _additional_input0_storage_offset = 2, _additional_input1_base_index = 1, _all_bases = [x0, slice_1]);  subgraph = subgraph_1 = full = slice_1 = None
        getitem: "f32[1, 2][2, 2]cpu" = auto_functionalized_v2[1]
        getitem_1: "f32[4][2]cpu" = auto_functionalized_v2[2];  auto_functionalized_v2 = None
        auto_functionalized_v2_1 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.reverse_out.default, x = unfold, _out_base_index = 0, _all_bases = [getitem]);  unfold = getitem = None
        getitem_2: "f32[1, 2][2, 2]cpu" = auto_functionalized_v2_1[1];  auto_functionalized_v2_1 = None
        copy_: "f32[4][2]cpu" = torch.ops.aten.copy_.default(x0, getitem_1);  x0 = getitem_1 = copy_ = None
        return (getitem_2,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[1, 2][2, 2]cpu", arg_1: "f32[1, 2][2, 2]cpu", arg_2: "f32[2][2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[1, 2][2, 2]cpu", arg_1: "f32[1, 2][2, 2]cpu", arg_2: "f32[2][2]cpu"):
            return (trip, arg)
