# range: s0 0 1000
# range: s1 0 1000
# donated: x0
class f(torch.nn.Module):
    def forward(self, n0: "Sym(s0)", n1: "Sym(s1)", x0: "f32[s1][1]cpu"):
        v1: "Sym(Mod(s1, 2))" = n1 % 2
        v4: "f32[Mod(s1, 2)][1]cpu" = torch.ops.aten.slice.Tensor(x0, -1, 0, v1, 1)
        v5: "f32[0][1]cpu" = torch.ops.aten.slice.Tensor(v4, -1, 1, 2, 1)
        v35: "i64[0][1]cpu" = torch.ops.aten.zeros_like.default(v5, dtype = torch.int64)
        v36 = torch.ops.higher_order.auto_functionalized_v2(torch.ops.aten.sort.values_stable, self = v5, stable = True, dim = 0, descending = False, _values_base_index = 0, _values_slice_dim = 0, _values_slice_start = 0, _values_slice_end = 0, _indices_base_index = 1, _all_bases = [x0, v35])
        getitem_4: "f32[s1][1]cpu" = v36[2]
        return (getitem_4,)
