# format: 1
# offset: x2 6
# donated: x1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f32[2, 4][8, 2]cpu", x2: "f32[4][1]cpu"):
        select: "f32[4][2]cpu" = torch.ops.aten.select.int(x1, 0, 1);  x1 = None
        select_1: "f32[][]cpu" = torch.ops.aten.select.int(select, 0, 1);  select = None
        as_strided: "f32[2, 2][3, 1]cpu" = torch.ops.aten.as_strided.default(select_1, [2, 2], [3, 1], 3);  select_1 = None
        copy: "f32[2, 2][3, 1]cpu" = torch.ops.aten.copy.default(as_strided, as_strided);  as_strided = None
        subgraph = self.subgraph
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.invoke_subgraph, subgraph = subgraph, identifier = 'region', _arg0_base_index = 0, _all_bases = [copy]);  subgraph = copy = None
        getitem: "f32[2, 2][3, 1]cpu" = auto_functionalized_v2[0];  auto_functionalized_v2 = None
        return (getitem,)

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[2, 2][3, 1]cpu"):
            mul_: "f32[2, 2][3, 1]cpu" = torch.ops.aten.mul_.Tensor(arg, 2);  arg = None
            return (mul_, mul_)
