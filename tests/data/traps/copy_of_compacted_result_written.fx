# format: 1
# op: demo::fill_out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
# traits: demo::fill_out out_tagged = True
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][24, 8, 2]cpu"):
        full: "i64[][]cpu" = torch.ops.aten.full.default([], 0, dtype = torch.int64)
        subgraph = self.subgraph
        subgraph_1 = self.subgraph_1
        while_loop = torch.ops.higher_order.while_loop(subgraph, subgraph_1, [full, x0], [], mutated_arg_indices = '');  subgraph = subgraph_1 = full = None
        getitem: "f32[2, 3, 4][24, 8, 2]cpu" = while_loop[1];  while_loop = None
        copy: "f32[2, 3, 4][24, 8, 2]cpu" = torch.ops.aten.copy.default(getitem, x0);  getitem = None
        fill_out: "f32[2, 3, 4][24, 8, 2]cpu" = torch.ops.demo.fill_out.default(x0, out = copy);  x0 = copy = None
        return (fill_out,)

    class subgraph(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 3, 4][24, 8, 2]cpu"):
            lt: "b8[][]cpu" = torch.ops.aten.lt.Scalar(trip, 2);  trip = None
            return lt

    class subgraph_1(torch.nn.Module):
        def forward(self, trip: "i64[][]cpu", arg: "f32[2, 3, 4][24, 8, 2]cpu"):
            return (trip, arg)
