# about: three carries move up one place on each trip, and one is updated on its way
# expect-copies: 0
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu", y: "f32[4][1]cpu"):
        a: "f32[4][1]cpu" = torch.ops.aten.cos.default(x)
        b: "f32[4][1]cpu" = torch.ops.aten.sin.default(x);  x = None
        c: "f32[4][1]cpu" = torch.ops.aten.sin.default(y);  y = None
        n: "i64[][]cpu" = torch.ops.aten.zeros.default([], dtype = torch.int64)
        test = self.test
        body = self.body
        w = torch.ops.higher_order.while_loop(test, body, (n, a, b, c), ());  test = body = n = a = b = c = None
        p: "f32[4][1]cpu" = w[1]
        q: "f32[4][1]cpu" = w[2]
        r: "f32[4][1]cpu" = w[3];  w = None
        return (p, q, r)

    class test(torch.nn.Module):
        def forward(self, n: "i64[][]cpu", a: "f32[4][1]cpu", b: "f32[4][1]cpu", c: "f32[4][1]cpu"):
            go: "b8[][]cpu" = torch.ops.aten.lt.Scalar(n, 4);  n = None
            return go

    class body(torch.nn.Module):
        def forward(self, n: "i64[][]cpu", a: "f32[4][1]cpu", b: "f32[4][1]cpu", c: "f32[4][1]cpu"):
            m: "i64[][]cpu" = torch.ops.aten.add.Tensor(n, 1);  n = None
            s: "f32[][]cpu" = torch.ops.aten.dot.default(a, b)
            new: "f32[4][1]cpu" = torch.ops.aten.select_scatter.default(c, s, 0, 1);  c = s = None
            p: "f32[4][1]cpu" = torch.ops.aten.clone.default(a);  a = None
            q: "f32[4][1]cpu" = torch.ops.aten.clone.default(b);  b = None
            return (m, new, p, q)
