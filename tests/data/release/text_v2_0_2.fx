# format: 2
class GraphModule(torch.nn.Module):
    def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
        a = self.a1
        b = self.b1
        cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
        y: "f32[4][1]cpu" = cond[0];  cond = None
        return (y,)

    class a1(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a2()
            b = GraphModule.b2()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b1(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a2()
            b = GraphModule.b2()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a2(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a3()
            b = GraphModule.b3()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b2(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a3()
            b = GraphModule.b3()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a3(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a4()
            b = GraphModule.b4()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b3(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a4()
            b = GraphModule.b4()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a4(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a5()
            b = GraphModule.b5()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b4(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a5()
            b = GraphModule.b5()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a5(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a6()
            b = GraphModule.b6()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b5(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a6()
            b = GraphModule.b6()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a6(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a7()
            b = GraphModule.b7()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b6(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a7()
            b = GraphModule.b7()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a7(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a8()
            b = GraphModule.b8()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class b7(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            a = GraphModule.a8()
            b = GraphModule.b8()
            cond = torch.ops.higher_order.cond(p, a, b, (p, x));  a = b = p = x = None
            y: "f32[4][1]cpu" = cond[0];  cond = None
            return (y,)

    class a8(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            y: "f32[4][1]cpu" = torch.ops.aten.neg.default(x);  x = None
            return (y,)

    class b8(torch.nn.Module):
        def forward(self, p: "b8[][]cpu", x: "f32[4][1]cpu"):
            y: "f32[4][1]cpu" = torch.ops.aten.relu.default(x);  x = None
            return (y,)
