# format: 1
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
# range: s0 3 64
# range: s1 0 64
# offset: x0 6
# offset: x2 2*s1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0, 4][4, 1]cpu", x1: "f32[4][1]cpu", x2: "f32[s0][1]cpu", index: "i64[1][1]cpu"):
        select: "f32[][]cpu" = torch.ops.aten.select.int(x2, 0, 2);  x2 = None
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(select, 0);  select = None
        expand: "f32[2, 1][0, 1]cpu" = torch.ops.aten.expand.default(unsqueeze, [2, -1]);  unsqueeze = None
        full_like: "f32[2, 1][1, 1]cpu" = torch.ops.aten.full_like.default(expand, 0)
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.swap_scale_.default, x = expand, y = full_like);  expand = full_like = None
        getitem: "f32[2, 1][1, 1]cpu" = auto_functionalized[2];  auto_functionalized = None
        return (getitem,)
