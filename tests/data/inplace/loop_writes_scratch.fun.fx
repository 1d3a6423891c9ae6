# about: each trip replaces all of the capture before it reads it
# expect-copies: 0
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu", y: "f32[4][1]cpu"):
        t: "f32[4][1]cpu" = torch.ops.aten.cos.default(y);  y = None
        n: "i64[][]cpu" = torch.ops.aten.zeros.default([], dtype = torch.int64)
        test = self.test
        body = self.body
        w = torch.ops.higher_order.while_loop(test, body, (n, x), (t,));  test = body = n = x = t = None
        p: "f32[4][1]cpu" = w[1];  w = None
        return (p,)

    class test(torch.nn.Module):
        def forward(self, n: "i64[][]cpu", a: "f32[4][1]cpu", t: "f32[4][1]cpu"):
            go: "b8[][]cpu" = torch.ops.aten.lt.Scalar(n, 3);  n = None
            return go

    class body(torch.nn.Module):
        def forward(self, n: "i64[][]cpu", a: "f32[4][1]cpu", t: "f32[4][1]cpu"):
            m: "i64[][]cpu" = torch.ops.aten.add.Tensor(n, 1);  n = None
            c: "f32[4][1]cpu" = torch.ops.aten.copy.default(t, a);  t = None
            s: "f32[][]cpu" = torch.ops.aten.sum.default(a);  a = None
            u: "f32[4][1]cpu" = torch.ops.aten.select_scatter.default(c, s, 0, 1);  c = s = None
            r: "f32[4][1]cpu" = torch.ops.aten.flip.default(u, [0]);  u = None
            return (m, r)
