# empty_like follows neg's stride of size 1, which the collective's twin needs exact.
# format: 1
# op: prims::_make_token() -> Tensor
# op: _c10d_functional::all_reduce(Tensor input, str reduce_op, Any group_name) -> Tensor
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu"):
        slice_1: "f32[1, 4][4, 1]cpu" = torch.ops.aten.slice.Tensor(x0, 0, 3, 9223372036854775807);  x0 = None
        mul: "f32[1, 4][4, 1]cpu" = torch.ops.aten.mul.Tensor(slice_1, 3);  slice_1 = None
        t: "f32[4, 1][1, 4]cpu" = torch.ops.aten.t.default(mul);  mul = None
        neg: "f32[4, 1][1, 1]cpu" = torch.ops.aten.neg.default(t);  t = None
        empty_like: "f32[4, 1][1, 1]cpu" = torch.ops.aten.empty_like.default(neg);  neg = None
        _make_token: "f32[0][1]cpu" = torch.ops.prims._make_token.default()
        with_effects = torch.ops.higher_order.with_effects(_make_token, torch.ops._c10d_functional.all_reduce.default, empty_like, 'sum', '0');  _make_token = empty_like = with_effects = None
        return ()
