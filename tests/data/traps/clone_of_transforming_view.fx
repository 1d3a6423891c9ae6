# format: 1
# op: prims::_make_token() -> Tensor
# op: serve::record_metric(Tensor x, str tag) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[][]cpu", x1: "f32[4, 4][4, 1]cpu"):
        ones: "f32[4, 4][4, 1]cpu" = torch.ops.aten.ones.default([4, 4])
        _neg_view: "f32[4, 4][4, 1]cpu" = torch.ops.aten._neg_view.default(ones);  ones = None
        clone: "f32[4, 4][4, 1]cpu" = torch.ops.aten.clone.default(_neg_view);  _neg_view = None
        _make_token: "f32[0][1]cpu" = torch.ops.prims._make_token.default()
        with_effects = torch.ops.higher_order.with_effects(_make_token, torch.ops.serve.record_metric.default, clone, 'x');  _make_token = clone = with_effects = None
        return ()
