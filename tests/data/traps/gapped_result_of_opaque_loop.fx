# A loop whose results are not followed still returns dense copies if it makes no trip.
# format: 1
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
# offset: x0 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", index: "i64[1][1]cpu"):
        full_like: "f32[6][1]cpu" = torch.ops.aten.full_like.default(x0, 3);  x0 = None
        as_strided: "f32[3][2]cpu" = torch.ops.aten.as_strided.default(full_like, [3], [2], 1);  full_like = None
        neg: "f32[3][1]cpu" = torch.ops.aten.neg.default(as_strided)
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, as_strided], [as_strided], mutated_arg_indices = '');  subgraph = subgraph_1 = full = as_strided = None
        getitem: "f32[3][2]cpu" = while_loop[1];  while_loop = None
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.swap_scale_.default, x = getitem, y = neg);  getitem = neg = None
        getitem_1: "f32[3][2]cpu" = auto_functionalized[1];  auto_functionalized = None
        return (getitem_1,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[3][2]cpu", arg_1: "f32[3][2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[3][2]cpu", arg_1: "f32[3][2]cpu"):
            as_strided: "f32[3][1]cpu" = torch.ops.aten.as_strided.default(arg, [3], [1], None);  as_strided = None
            return (trip, arg)
