# The two outputs have memory of their own, though their bases are disjoint parts of one buffer.
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
# range: u216294 0 1
# offset: x0 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", index: "i64[1][1]cpu"):
        _local_scalar_dense: "Sym(u216294)" = torch.ops.aten._local_scalar_dense.default(index);  index = None
        select: "f32[][]cpu" = torch.ops.aten.select.int(x0, 0, _local_scalar_dense)
        neg: "f32[][]cpu" = torch.ops.aten.neg.default(select);  select = None
        select_scatter: "f32[6][1]cpu" = torch.ops.aten.select_scatter.default(x0, neg, 0, _local_scalar_dense);  x0 = neg = _local_scalar_dense = None
        reshape: "f32[2, 3][3, 1]cpu" = torch.ops.aten.reshape.default(select_scatter, [2, -1])
        select_1: "f32[][]cpu" = torch.ops.aten.select.int(select_scatter, 0, 0);  select_scatter = None
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(select_1, 0);  select_1 = None
        select_2: "f32[3][1]cpu" = torch.ops.aten.select.int(reshape, 0, 1);  reshape = None
        slice_1: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(select_2, 0, 1, 2);  select_2 = None
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.swap_scale_.default, x = unsqueeze, y = slice_1);  unsqueeze = slice_1 = None
        getitem: "f32[1][1]cpu" = auto_functionalized[1]
        getitem_1: "f32[1][1]cpu" = auto_functionalized[2];  auto_functionalized = None
        return (getitem_1, getitem)
