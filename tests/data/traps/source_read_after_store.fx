# writes no more bytes after the round trip
# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[4, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        slice_1: "f16[1, 4][8, 1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 2, 9223372036854775807, 2)
        select: "f16[4][1]cpu" = torch.ops.aten.select.int(slice_1, 0, 0);  slice_1 = None
        slice_2: "f16[1][2]cpu" = torch.ops.aten.slice.Tensor(select, 0, 0, 1, 2);  select = None
        neg: "f16[1][1]cpu" = torch.ops.aten.neg.default(slice_2)
        copy_: "f16[1][2]cpu" = torch.ops.aten.copy_.default(slice_2, neg);  copy_ = None
        reverse_out = torch.ops.demo.reverse_out.default(x0, x0);  reverse_out = None
        select_1: "f16[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 3);  x0 = None
        slice_3: "f16[1][1]cpu" = torch.ops.aten.slice.Tensor(select_1, 0, 2, 3);  select_1 = None
        add: "f16[1][2]cpu" = torch.ops.aten.add.out(slice_3, neg, out = slice_2);  slice_3 = neg = slice_2 = add = None
        return ()
