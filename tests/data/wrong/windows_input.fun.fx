# format: 1
# range: s0 3 64
# range: s1 2 64
class f(torch.nn.Module):
    def forward(self, v: "f32[s0, s1, 2][s1, 1, s1]cpu"):
        n: "f32[s0, s1, 2][s1, 1, s1]cpu" = torch.ops.aten.neg_.default(v);  v = n = None
        return ()
