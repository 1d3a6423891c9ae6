# writes no more bytes after the round trip
# format: 1
# op: demo::add_one_(Tensor(a!) x) -> ()
# traits: demo::add_one_ elementwise = True
# op: demo::swap_scale_(Tensor(a!) x, Tensor(b!) y) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][4, 1]cpu", x1: "f32[4][1]cpu"):
        slice_1: "f32[2][2]cpu" = torch.ops.aten.slice.Tensor(x1, 0, 1, 9223372036854775807, 2)
        select: "f32[][]cpu" = torch.ops.aten.select.int(x1, 0, 3)
        select_scatter: "f32[2][2]cpu" = torch.ops.aten.select_scatter.default(slice_1, select, 0, -2);  slice_1 = None
        slice_scatter: "f32[4][1]cpu" = torch.ops.aten.slice_scatter.default(x1, select_scatter, 0, 1, 9223372036854775807, 2);  select_scatter = None
        unsqueeze: "f32[1][1]cpu" = torch.ops.aten.unsqueeze.default(select, 0);  select = None
        add_one_ = torch.ops.demo.add_one_.default(unsqueeze);  unsqueeze = add_one_ = None
        swap_scale_ = torch.ops.demo.swap_scale_.default(slice_scatter, x1);  slice_scatter = x1 = swap_scale_ = None
        return ()
