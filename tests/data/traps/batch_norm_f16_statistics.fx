# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", x1: "f32[4][1]cpu", x2: "f16[3, 4][4, 1]cpu"):
        select: "f16[4][1]cpu" = torch.ops.aten.select.int(x2, 0, 1)
        full_like: "f16[4][1]cpu" = torch.ops.aten.full_like.default(select, 1)
        slice_1: "f16[2, 4][4, 1]cpu" = torch.ops.aten.slice.Tensor(x2, 0, 0, 2);  x2 = None
        _native_batch_norm_legit_functional = torch.ops.aten._native_batch_norm_legit_functional.default(slice_1, None, None, select, full_like, True, 0.1, 1e-05);  slice_1 = select = full_like = None
        getitem: "f32[4][1]cpu" = _native_batch_norm_legit_functional[3];  _native_batch_norm_legit_functional = None
        return (getitem,)
