# format: 1
# op: demo::add_one_(Tensor(a!) x) -> ()
# traits: demo::add_one_ elementwise = True
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][8, 2]cpu", x1: "f32[4, 4][4, 1]cpu", x2: "f32[4, 4][1, 4]cpu"):
        reshape: "f32[2, 8][8, 1]cpu" = torch.ops.aten.reshape.default(x1, [2, -1]);  x1 = None
        split = torch.ops.aten.split.Tensor(reshape, 2, 1);  reshape = None
        getitem: "f32[2, 2][8, 1]cpu" = split[0]
        getitem_1: "f32[2, 2][8, 1]cpu" = split[2];  split = None
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, getitem_1, getitem], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = getitem_1 = getitem = None
        getitem_2: "f32[2, 2][8, 1]cpu" = while_loop[1];  while_loop = None
        contiguous: "f32[2, 2][2, 1]cpu" = torch.ops.aten.contiguous.default(getitem_2)
        add_one_ = torch.ops.demo.add_one_.default(contiguous);  contiguous = add_one_ = None
        return (getitem_2,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 2][8, 1]cpu", arg_1: "f32[2, 2][8, 1]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 2][8, 1]cpu", arg_1: "f32[2, 2][8, 1]cpu"):
            return (trip, arg, arg_1)
