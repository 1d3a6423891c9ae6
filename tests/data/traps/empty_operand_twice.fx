# One empty tensor is both inputs of a subgraph, whose kernel is not proven for an `out` that is its own operand.
class f(torch.nn.Module):
    def forward(self, x: "f32[1, 0][1, 1]cpu"):
        g = self.g
        call = torch.ops.higher_order.auto_functionalized_v2(torch.ops.higher_order.invoke_subgraph, subgraph = g, identifier = 'g', _arg0_base_index = 0, _arg1_base_index = 0, _all_bases = [x])
        order: "i64[1, 0][1, 1]cpu" = call[0]
        new: "f32[1, 0][1, 1]cpu" = call[1]
        return (order, new)

    class g(torch.nn.Module):
        def forward(self, a: "f32[1, 0][1, 1]cpu", b: "f32[1, 0][1, 1]cpu"):
            room: "i64[1, 0][1, 1]cpu" = torch.ops.aten.zeros_like.default(b, dtype = torch.int64)
            sort = torch.ops.higher_order.auto_functionalized_v2(torch.ops.aten.sort.values_stable, self = a, stable = True, dim = 0, descending = False, _values_base_index = 0, _indices_base_index = 1, _all_bases = [b, room])
            values: "f32[1, 0][1, 1]cpu" = sort[2]
            indices: "i64[1, 0][1, 1]cpu" = sort[3]
            store: "f32[1, 0][1, 1]cpu" = torch.ops.aten.copy_.default(b, values)
            return (indices,)
