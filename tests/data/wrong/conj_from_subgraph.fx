# format: 1
class f(torch.nn.Module):
    def forward(self, c: "c64[4, 4][4, 1]cpu"):
        F = self.F
        r = torch.ops.higher_order.invoke_subgraph(F, 'F', c);  F = c = None
        o: "c64[4, 4][4, 1]cpu" = r[0];  r = None
        d: "f32[4, 4, 2][8, 2, 1]cpu" = torch.ops.aten.view_as_real.default(o);  o = None
        f: "f32[4, 4, 2][8, 2, 1]cpu" = torch.ops.aten.neg_.default(d);  d = None
        return (f,)

    class F(torch.nn.Module):
        def forward(self, a: "c64[4, 4][4, 1]cpu"):
            m: "c64[4, 4][4, 1]cpu" = torch.ops.aten.neg.default(a);  a = None
            t: "c64[4, 4][4, 1]cpu" = torch.ops.aten._conj.default(m);  m = None
            return (t,)
