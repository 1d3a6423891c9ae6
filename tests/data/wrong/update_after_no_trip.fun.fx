# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[4][1]cpu", i: "i64[][]cpu"):
        test = self.test
        body = self.body
        loop = torch.ops.higher_order.while_loop(test, body, (i, x), (), mutated_arg_indices = '1');  test = body = i = x = None
        last: "f32[4][1]cpu" = loop[1];  loop = None
        new: "f32[4][1]cpu" = torch.ops.aten.add_.Tensor(last, 1);  last = new = None
        return ()

    class test(torch.nn.Module):
        def forward(self, i: "i64[][]cpu", x: "f32[4][1]cpu"):
            go: "b8[][]cpu" = torch.ops.aten.lt.Scalar(i, 1);  i = None
            return go

    class body(torch.nn.Module):
        def forward(self, i: "i64[][]cpu", x: "f32[4][1]cpu"):
            step: "i64[][]cpu" = torch.ops.aten.add.Tensor(i, 1);  i = None
            twice: "f32[4][1]cpu" = torch.ops.aten.mul_.Tensor(x, 2);  x = None
            return (step, twice)
