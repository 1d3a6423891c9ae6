# format: 1
# op: prims::_make_token() -> Tensor
# op: serve::record_metric(Tensor x, str tag) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[2, 4][1, 2]cpu", index: "i64[1][1]cpu"):
        slice_1: "f32[1, 4][1, 2]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 0, 1, 1);  x0 = None
        clone: "f32[1, 4][1, 1]cpu" = torch.ops.aten.clone.default(slice_1);  slice_1 = None
        clone_1: "f32[1, 4][4, 1]cpu" = torch.ops.aten.clone.default(clone, memory_format = torch.contiguous_format);  clone = None
        view: "f64[1, 2][2, 1]cpu" = torch.ops.aten.view.dtype(clone_1, torch.float64);  clone_1 = None
        _make_token: "f32[0][1]cpu" = torch.ops.prims._make_token.default()
        with_effects = torch.ops.higher_order.with_effects(_make_token, torch.ops.serve.record_metric.default, view, 'x');  _make_token = view = with_effects = None
        return ()
