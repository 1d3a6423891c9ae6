# writes no more bytes after the round trip
# op: t::bump(Tensor(a!) x) -> ()
# op: higher_order::twice(Graph body, Any *state) -> Any[]
# traits: higher_order::twice subgraphs = [('body', 'repeatedly', 'carry(state)', 'carry(state)')]
class f(torch.nn.Module):
    def forward(self, x: "f32[8][1]cpu"):
        b = torch.ops.t.bump.default(x)
        body = self.body
        l = torch.ops.higher_order.twice(body, x)
        r: "f32[8][1]cpu" = l[0]
        return (r,)
    class body(torch.nn.Module):
        def forward(self, s: "f32[8][1]cpu"):
            c: "f32[8][1]cpu" = torch.ops.aten.clone.default(s)
            b = torch.ops.t.bump.default(c)
            return (c,)
