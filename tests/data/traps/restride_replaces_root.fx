# format: 1
# op: demo::accumulate_(Tensor(a!) acc, Tensor x) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", x1: "f32[4][1]cpu"):
        neg: "f32[4, 4][4, 1]cpu" = torch.ops.aten.neg.default(x0)
        t_: "f32[4, 4][1, 4]cpu" = torch.ops.aten.t_.default(neg);  neg = None
        accumulate_: "f32[4, 4][4, 1]cpu" = torch.ops.demo.accumulate_.default(t_, x0);  x0 = accumulate_ = None
        _to_copy: "f16[4, 4][1, 4]cpu" = torch.ops.aten._to_copy.default(t_, dtype = torch.float16);  t_ = _to_copy = None
        return ()
