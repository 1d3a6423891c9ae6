# writes no more bytes after the round trip
# format: 1
# op: demo::bump_all_(Tensor(a!)[] xs) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][4, 1]cpu", x1: "f32[4, 4][4, 1]cpu", x2: "f32[][]cpu", index: "i64[1][1]cpu"):
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(x1, 0, 2);  x1 = None
        slice_1: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(select, 0, 1, 3);  select = None
        diagonal_scatter: "f32[3, 4][4, 1]cpu" = torch.ops.aten.diagonal_scatter.default(x0, slice_1, -1, 0, 1);  slice_1 = None
        unsqueeze: "f32[3, 1, 4][4, 4, 1]cpu" = torch.ops.aten.unsqueeze.default(diagonal_scatter, 1)
        select_1: "f32[3, 1][4, 4]cpu" = torch.ops.aten.select.int(unsqueeze, 2, 3);  unsqueeze = None
        bump_all_ = torch.ops.demo.bump_all_.default([diagonal_scatter, select_1]);  select_1 = bump_all_ = None
        copy_: "f32[3, 4][4, 1]cpu" = torch.ops.aten.copy_.default(x0, diagonal_scatter);  x0 = copy_ = None
        return (diagonal_scatter,)
