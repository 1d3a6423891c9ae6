# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[6][1]cpu", x1: "f16[4][1]cpu"):
        slice_1: "f16[3][1]cpu" = torch.ops.aten.slice.Tensor(x1, 0, 1, 9223372036854775807, 1)
        to: "f32[4][1]cpu" = torch.ops.aten.to.dtype(x1, torch.float32)
        _foreach_add = torch.ops.aten._foreach_add.List([slice_1, to], [slice_1, x1]);  to = slice_1 = x1 = None
        getitem: "f16[3][1]cpu" = _foreach_add[0];  _foreach_add = None
        split = torch.ops.aten.split.Tensor(getitem, 1, 0);  getitem = None
        getitem_1: "f16[1][1]cpu" = split[0];  split = None
        slice_2: "f16[0][1]cpu" = torch.ops.aten.slice.Tensor(getitem_1, 0, 0, 0, 1);  getitem_1 = None
        slice_3: "f16[0][2]cpu" = torch.ops.aten.slice.Tensor(slice_2, 0, 0, 1, 2)
        mul: "f16[0][1]cpu" = torch.ops.aten.mul.Tensor(slice_3, 3);  slice_3 = None
        slice_scatter: "f16[0][1]cpu" = torch.ops.aten.slice_scatter.default(slice_2, mul, 0, 0, 1, 2);  slice_2 = mul = None
        view: "f64[0][1]cpu" = torch.ops.aten.view.dtype(slice_scatter, torch.float64);  slice_scatter = None
        return (view,)
