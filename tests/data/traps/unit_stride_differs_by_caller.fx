# A caller passes another stride for a dimension of size 1 than the input's type gives.
# format: 1
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[][]cpu"):
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(x1, 0);  x1 = None
        add: "f32[1][1]cpu" = torch.ops.aten.add.Tensor(unsqueeze, unsqueeze);  unsqueeze = None
        slice_1: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(add, 0, 0, 1, 2)
        subgraph = self.subgraph
        invoke_subgraph = torch.ops.higher_order.invoke_subgraph(subgraph, 'region', add, slice_1);  subgraph = add = slice_1 = None
        getitem: "f32[1][1]cpu" = invoke_subgraph[1];  invoke_subgraph = None
        all_reduce: "f32[1][1]cpu" = torch.ops._c10d_functional.all_reduce.default(getitem, 'sum', '0');  getitem = all_reduce = None
        return ()

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[1][1]cpu", arg_1: "f32[1][1]cpu"):
            return (arg, arg_1)
