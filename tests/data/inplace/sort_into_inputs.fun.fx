# about: both results of one call are computed in their destinations
# expect-copies: 0
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu", values: "f32[4][1]cpu", order: "i64[4][1]cpu"):
        s = torch.ops.aten.sort.default(x);  x = None
        v: "f32[4][1]cpu" = s[0]
        i: "i64[4][1]cpu" = s[1];  s = None
        a: "f32[4][1]cpu" = torch.ops.aten.copy_.default(values, v);  values = v = a = None
        b: "i64[4][1]cpu" = torch.ops.aten.copy_.default(order, i);  order = i = b = None
        return ()
