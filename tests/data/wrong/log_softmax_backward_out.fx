# format: 1
class f(torch.nn.Module):
    def forward(self, g: "f32[2, 3][1, 2]cpu", y: "f32[2, 3][3, 1]cpu", dst: "f32[2, 3][1, 2]cpu"):
        _log_softmax_backward_data: "f32[2, 3][1, 2]cpu" = torch.ops.aten._log_softmax_backward_data.out(g, y, 1, torch.float32, out = dst);  g = y = dst = _log_softmax_backward_data = None
        return ()
