# writes no more bytes: with no loop about, `contiguous` of a tensor with gaps is surely a copy
# range: u735061 0 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 3, 4][12, 4, 1]cpu", x1: "f32[2, 3, 4][24, 8, 2]cpu", x2: "f16[6][1]cpu", index: "i64[1][1]cpu"):
        transpose: "f32[2, 4, 3][24, 2, 8]cpu" = torch.ops.aten.transpose.int(x1, 1, 2);  x1 = None
        _local_scalar_dense: "Sym(u735061)" = torch.ops.aten._local_scalar_dense.default(index);  index = None
        select: "f32[2, 4][24, 2]cpu" = torch.ops.aten.select.int(transpose, 2, _local_scalar_dense);  transpose = _local_scalar_dense = None
        unsqueeze: "f32[2, 1, 4][24, 8, 2]cpu" = torch.ops.aten.unsqueeze.default(select, 1);  select = None
        neg_: "f32[2, 1, 4][24, 8, 2]cpu" = torch.ops.aten.neg_.default(unsqueeze);  unsqueeze = None
        contiguous: "f32[2, 1, 4][4, 4, 1]cpu" = torch.ops.aten.contiguous.default(neg_);  neg_ = None
        return (contiguous,)
