# format: 1
# range: u0 0 9223372036854775807
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu", i: "i64[2][1]cpu"):
        n: "i64[][]cpu" = torch.ops.aten.zeros.default([], dtype = torch.int64)
        clone: "f32[4][1]cpu" = torch.ops.aten.clone.default(x);  x = None
        test = self.test
        body = self.body
        w = torch.ops.higher_order.while_loop_stack_output(test, body, (n, clone), (i,));  test = body = n = clone = i = None
        r: "f32[u0, 4][4, 1]cpu" = w[1];  w = None
        return (r,)

    class test(torch.nn.Module):
        def forward(self, n: "i64[][]cpu", a: "f32[4][1]cpu", i: "i64[2][1]cpu"):
            go: "b8[][]cpu" = torch.ops.aten.lt.Scalar(n, 3);  n = None
            return go

    class body(torch.nn.Module):
        def forward(self, n: "i64[][]cpu", a: "f32[4][1]cpu", i: "i64[2][1]cpu"):
            m: "i64[][]cpu" = torch.ops.aten.add.Tensor(n, 1);  n = None
            s: "f32[][]cpu" = torch.ops.aten.sum.default(a)
            p: "f32[4][1]cpu" = torch.ops.aten.index_put_.default(a, [i], s);  a = i = s = None
            return (m, p)
