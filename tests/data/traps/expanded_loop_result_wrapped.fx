# format: 1
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[4][1]cpu", x1: "f32[4][1]cpu", x2: "f16[2, 4][1, 2]cpu"):
        expand: "f32[2, 4][0, 1]cpu" = torch.ops.aten.expand.default(x1, [2, -1]);  x1 = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, expand, x2], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = expand = None
        getitem: "f32[2, 4][0, 1]cpu" = while_loop[1];  while_loop = None
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.swap_scale_.default, x = getitem, y = x2);  getitem = x2 = None
        getitem_1: "f16[2, 4][1, 2]cpu" = auto_functionalized[2];  auto_functionalized = None
        return (getitem_1,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 4][0, 1]cpu", arg_1: "f16[2, 4][1, 2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 4][0, 1]cpu", arg_1: "f16[2, 4][1, 2]cpu"):
            return (trip, arg, arg_1)
