# writes no more bytes after the round trip
# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", index: "i64[1][1]cpu"):
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(x0, 0);  x0 = None
        clone: "f32[1][1]cpu" = torch.ops.aten.clone.default(unsqueeze, memory_format = torch.contiguous_format)
        slice_1: "f32[1][2]cpu" = torch.ops.aten.slice.Tensor(unsqueeze, 0, 0, 1, 2)
        add: "f32[1][2]cpu" = torch.ops.aten.add.out(clone, unsqueeze, out = slice_1);  clone = unsqueeze = slice_1 = add = None
        return ()
