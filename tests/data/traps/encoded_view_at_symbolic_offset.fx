# A copy of the base must keep its offset, since the view's own is symbolic.
# range: u274525 0 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f32[4, 4][4, 1]cpu", x2: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        select: "f32[3, 4][4, 1]cpu" = torch.ops.aten.select.int(x0, 0, 0);  x0 = None
        select_1: "f32[4][1]cpu" = torch.ops.aten.select.int(select, 0, 1);  select = None
        slice_1: "f32[2][2]cpu" = torch.ops.aten.slice.Tensor(select_1, 0, 0, 9223372036854775807, 2);  select_1 = None
        slice_2: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(x2, 0, 1, 3);  x2 = None
        select_2: "f32[][]cpu" = torch.ops.aten.select.int(slice_2, 0, 0)
        copy: "f32[][]cpu" = torch.ops.aten.copy.default(select_2, select_2)
        select_scatter: "f32[2][1]cpu" = torch.ops.aten.select_scatter.default(slice_2, copy, 0, 0);  slice_2 = copy = None
        slice_3: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(slice_1, 0, 1, 2, 1);  slice_1 = None
        _local_scalar_dense: "Sym(u274525)" = torch.ops.aten._local_scalar_dense.default(index);  index = None
        add: "Sym(u274525 + 1)" = _local_scalar_dense + 1
        slice_4: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(select_scatter, 0, _local_scalar_dense, add);  select_scatter = _local_scalar_dense = add = None
        select_3: "f32[][]cpu" = torch.ops.aten.select.int(slice_4, 0, 0)
        slice_5: "f32[1][4]cpu" = torch.ops.aten.slice.Tensor(slice_3, 0, 0, 9223372036854775807, 2);  slice_3 = None
        _foreach_copy_ = torch.ops.aten._foreach_copy_.default([slice_5, select_3], [slice_4, select_2]);  slice_5 = select_3 = slice_4 = select_2 = _foreach_copy_ = None
        return ()
