# writes no more bytes after the round trip
# format: 1
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][4, 1]cpu", x1: "f32[2, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        unsqueeze: "f32[2, 1, 4][4, 4, 1]cpu" = torch.ops.aten.unsqueeze.default(x0, 1);  x0 = None
        neg: "f32[2, 1, 4][4, 4, 1]cpu" = torch.ops.aten.neg.default(unsqueeze)
        add: "f32[2, 1, 4][4, 4, 1]cpu" = torch.ops.aten.add.out(neg, neg, out = unsqueeze);  add = None
        reverse_out = torch.ops.demo.reverse_out.default(unsqueeze, neg);  unsqueeze = reverse_out = None
        return (neg,)
