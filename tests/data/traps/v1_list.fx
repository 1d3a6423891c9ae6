# writes no more bytes after the round trip
# format: 1
# op: demo::bump_all_(Tensor(a!)[] xs) -> ()
# offset: x0 4
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f16[3, 4][4, 1]cpu"):
        select: "f16[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 2);  x0 = None
        copy: "f16[4][1]cpu" = torch.ops.aten.copy.default(select, select)
        select_1: "f16[][]cpu" = torch.ops.aten.select.int(copy, 0, 2);  copy = None
        unsqueeze: "f16[1][1]cpu" = torch.ops.aten.unsqueeze.default(select_1, 0)
        bump_all_ = torch.ops.demo.bump_all_.default([select, unsqueeze]);  select = unsqueeze = bump_all_ = None
        return (select_1,)
