# format: 1
# op: demo::sin_out(Tensor x, Tensor(a!) out) -> ()
# traits: demo::sin_out overwrites = 'out', elementwise = True
# range: s0 3 64
# offset: x1 2
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0][1]cpu", x1: "f32[6][1]cpu"):
        expand: "f32[2, 6][0, 1]cpu" = torch.ops.aten.expand.default(x1, [2, -1])
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.sin_out.default, x = expand, _out_base_index = 0, _out_size = (2, 6), _out_stride = (0, 1), _out_storage_offset = 2, _all_bases = [x1]);  expand = None
        getitem: "f32[6][1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        copy_: "f32[6][1]cpu" = torch.ops.aten.copy_.default(x1, getitem);  x1 = getitem = copy_ = None
        return ()
