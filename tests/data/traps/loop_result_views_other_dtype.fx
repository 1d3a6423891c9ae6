# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 0);  x0 = None
        full_like: "f32[4][1]cpu" = torch.ops.aten.full_like.default(select, 1);  select = None
        slice_1: "f32[3][1]cpu" = torch.ops.aten.slice.Tensor(full_like, 0, 0, 3, 1);  full_like = None
        view: "f16[6][1]cpu" = torch.ops.aten.view.dtype(slice_1, torch.float16);  slice_1 = None
        unfold: "f16[5, 2][1, 1]cpu" = torch.ops.aten.unfold.default(view, 0, 2, 1);  view = None
        slice_2: "f16[1, 2][1, 1]cpu" = torch.ops.aten.slice.Tensor(unfold, 0, 3, 4, 1)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        slice_3: "f16[5, 1][1, 1]cpu" = torch.ops.aten.slice.Tensor(unfold, 1, 1, 2, 1)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, slice_3], [slice_2], mutated_arg_indices = '');  subgraph = subgraph_1 = full = slice_3 = slice_2 = None
        getitem: "f16[5, 1][1, 1]cpu" = while_loop[1];  while_loop = None
        return (getitem, unfold)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f16[5, 1][1, 1]cpu", arg_1: "f16[1, 2][1, 1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f16[5, 1][1, 1]cpu", arg_1: "f16[1, 2][1, 1]cpu"):
            slice_1: "f16[3, 1][1, 1]cpu" = torch.ops.aten.slice.Tensor(arg, 0, 2, 9223372036854775807, 1)
            slice_2: "f16[3, 1][1, 1]cpu" = torch.ops.aten.slice.Tensor(arg, 0, 0, 3)
            reverse_out = torch.ops.demo.reverse_out.default(slice_2, slice_1);  slice_2 = slice_1 = reverse_out = None
            return (trip, arg)
