# format: 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", x1: "f32[4, 4][4, 1]cpu", x2: "f32[4][2]cpu"):
        select: "f32[4][4]cpu" = torch.ops.aten.select.int(x1, 1, 2);  x1 = None
        neg: "f32[4][1]cpu" = torch.ops.aten.neg.default(select);  select = None
        unsqueeze_: "f32[1, 4][4, 1]cpu" = torch.ops.aten.unsqueeze_.default(neg, 0);  neg = None
        select_1: "f32[4][1]cpu" = torch.ops.aten.select.int(unsqueeze_, 0, 0);  unsqueeze_ = None
        slice_1: "f32[1][1]cpu" = torch.ops.aten.slice.Tensor(select_1, 0, 3, 4)
        select_2: "f32[][]cpu" = torch.ops.aten.select.int(select_1, 0, 3);  select_1 = None
        _foreach_copy_ = torch.ops.aten._foreach_copy_.default([slice_1, x0], [slice_1, select_2]);  x0 = slice_1 = select_2 = _foreach_copy_ = None
        return ()
