# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
# range: s0 3 64
# offset: x0 6
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[s0][2]cpu", index: "i64[1][1]cpu"):
        unfold: "f32[s0 - 1, 2][2, 2]cpu" = torch.ops.aten.unfold.default(x0, 0, 2, 1);  x0 = None
        reshape: "f32[2, s0 - 1][s0 - 1, 1]cpu" = torch.ops.aten.reshape.default(unfold, [2, -1]);  unfold = None
        auto_functionalized_v2 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.reverse_out.default, x = reshape, _out_base_index = 0, _all_bases = [reshape]);  reshape = None
        getitem: "f32[2, s0 - 1][s0 - 1, 1]cpu" = auto_functionalized_v2[1];  auto_functionalized_v2 = None
        return (getitem,)
