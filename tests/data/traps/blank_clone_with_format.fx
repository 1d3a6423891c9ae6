# format: 1
# offset: x2 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][8, 2]cpu", x1: "f32[4, 4][4, 1]cpu", x2: "f32[4, 4][4, 1]cpu"):
        _to_copy: "f32[4, 4][4, 1]cpu" = torch.ops.aten._to_copy.default(x1, dtype = torch.float32);  x1 = None
        clone: "f32[4, 4][4, 1]cpu" = torch.ops.aten.clone.default(_to_copy, memory_format = torch.contiguous_format);  _to_copy = None
        transpose: "f32[4, 4][1, 4]cpu" = torch.ops.aten.transpose.int(clone, 0, 1);  clone = None
        uniform_: "f32[4, 4][1, 4]cpu" = torch.ops.aten.uniform_.default(transpose);  transpose = uniform_ = None
        return ()
