# format: 1
# op: demo::accumulate_(Tensor(a!) acc, Tensor x) -> Tensor
# op: prims::_make_token() -> Tensor
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[2, 3, 4][12, 4, 1]cpu", x1: "f32[4][1]cpu", x2: "f32[][]cpu", index: "i64[1][1]cpu"):
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(x2, 0);  x2 = None
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.accumulate_.default, acc = unsqueeze, x = unsqueeze);  unsqueeze = None
        getitem: "f32[1][1]cpu" = auto_functionalized[0];  auto_functionalized = None
        slice_1: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(getitem, 0, 0, 9223372036854775807, 2)
        slice_scatter: "f32[1][1]cpu" = torch.ops.aten.slice_scatter.default(getitem, slice_1, 0, 0, 9223372036854775807, 2);  getitem = slice_1 = None
        _make_token: "f32[0][1]cpu" = torch.ops.prims._make_token.default()
        with_effects = torch.ops.higher_order.with_effects(_make_token, torch.ops._c10d_functional.all_reduce.default, slice_scatter, 'sum', '0');  _make_token = slice_scatter = with_effects = None
        return ()
