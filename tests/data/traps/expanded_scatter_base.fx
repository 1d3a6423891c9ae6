# format: 1
# offset: x0 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", x1: "f32[2, 4][4, 1]cpu", x2: "f16[6][1]cpu", index: "i64[1][1]cpu"):
        neg: "f16[6][1]cpu" = torch.ops.aten.neg.default(x2);  x2 = None
        expand: "f16[2, 6][0, 1]cpu" = torch.ops.aten.expand.default(neg, [2, -1]);  neg = None
        slice_1: "f16[1, 6][0, 1]cpu" = torch.ops.aten.slice.Tensor(expand, 0, 1, 2, 1)
        select: "f16[1][0]cpu" = torch.ops.aten.select.int(slice_1, 1, 5)
        neg_1: "f16[1][1]cpu" = torch.ops.aten.neg.default(select);  select = None
        select_scatter: "f16[1, 6][0, 1]cpu" = torch.ops.aten.select_scatter.default(slice_1, neg_1, 1, 5);  neg_1 = None
        slice_scatter: "f16[2, 6][6, 1]cpu" = torch.ops.aten.slice_scatter.default(expand, select_scatter, 0, 1, 2, 1);  expand = select_scatter = None
        slice_2: "f16[1, 6][6, 1]cpu" = torch.ops.aten.slice.Tensor(slice_scatter, 0, 0, 1, 1);  slice_scatter = None
        unbind = torch.ops.aten.unbind.int(slice_1, 1);  slice_1 = None
        getitem: "f16[1][0]cpu" = unbind[2];  unbind = None
        return (getitem, slice_2)
