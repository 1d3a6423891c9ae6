# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[2, 5, 3][15, 3, 1]cpu", m: "f32[3][1]cpu", v: "f32[3][1]cpu", token: "f32[2, 3][3, 1]cpu"):
        transpose: "f32[2, 3, 5][15, 1, 3]cpu" = torch.ops.aten.transpose.int(x, 1, 2);  x = None
        empty: "u8[0][1]cpu" = torch.ops.aten.empty.memory_format([0], dtype = torch.uint8, layout = torch.strided, device = device(type='cpu'));  empty = None
        _native_batch_norm_legit_no_training = torch.ops.aten._native_batch_norm_legit_no_training.default(transpose, None, None, m, v, 0.1, 1e-05);  transpose = m = v = None
        getitem: "f32[2, 3, 5][15, 1, 3]cpu" = _native_batch_norm_legit_no_training[0]
        getitem_1: "f32[0][1]cpu" = _native_batch_norm_legit_no_training[1];  getitem_1 = None
        getitem_2: "f32[0][1]cpu" = _native_batch_norm_legit_no_training[2];  _native_batch_norm_legit_no_training = getitem_2 = None
        as_strided_scatter: "f32[2, 3, 5][15, 1, 3]cpu" = torch.ops.aten.as_strided_scatter.default(getitem, token, [2, 3], [15, 1], 0);  getitem = token = None
        transpose_1: "f32[2, 5, 3][15, 3, 1]cpu" = torch.ops.aten.transpose.int(as_strided_scatter, 1, 2);  as_strided_scatter = None
        mul: "f32[2, 5, 3][15, 3, 1]cpu" = torch.ops.aten.mul.Tensor(transpose_1, 1);  transpose_1 = None
        return (mul,)
