# format: 1
# op: demo::accumulate_(Tensor(a!) acc, Tensor x) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][1, 2]cpu", index: "i64[1][1]cpu"):
        select: "f32[4][2]cpu" = torch.ops.aten.select.int(x0, 0, 0)
        select_1: "f32[4][2]cpu" = torch.ops.aten.select.int(x0, 0, 1)
        _native_batch_norm_legit_functional = torch.ops.aten._native_batch_norm_legit_functional.default(x0, None, None, select, select_1, True, 0.1, 1e-05);  select = select_1 = None
        getitem: "f32[2, 4][4, 1]cpu" = _native_batch_norm_legit_functional[0];  _native_batch_norm_legit_functional = None
        add: "f32[2, 4][1, 2]cpu" = torch.ops.aten.add.Tensor(x0, getitem);  x0 = getitem = None
        expand: "f32[2, 2, 4][0, 1, 2]cpu" = torch.ops.aten.expand.default(add, [2, -1, -1]);  add = None
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.accumulate_.default, x = expand, _acc_base_index = 0, _all_bases = [expand]);  expand = None
        getitem_1: "f32[2, 2, 4][8, 4, 1]cpu" = auto_functionalized_v2[0];  auto_functionalized_v2 = None
        return (getitem_1,)
