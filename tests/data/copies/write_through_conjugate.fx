# about: writes through a lazy conjugate stay, and those to the clones must come back
class f(torch.nn.Module):
    def forward(self, a: "f32[3, 4][4, 1]cpu", b: "f32[3, 4][4, 1]cpu"):
        complex_1: "c64[3, 4][4, 1]cpu" = torch.ops.aten.complex.default(a, b);  b = None
        _conj: "c64[3, 4][4, 1]cpu" = torch.ops.aten._conj.default(complex_1)
        _conj_1: "c64[3, 4][4, 1]cpu" = torch.ops.aten._conj.default(_conj)
        view_as_real: "f32[3, 4, 2][8, 2, 1]cpu" = torch.ops.aten.view_as_real.default(_conj_1);  _conj_1 = None
        _neg_view: "f32[3, 4, 2][8, 2, 1]cpu" = torch.ops.aten._neg_view.default(view_as_real);  view_as_real = None
        select: "f32[3, 4][8, 2]cpu" = torch.ops.aten.select.int(_neg_view, 2, 1);  _neg_view = None
        clone: "f32[3, 4][4, 1]cpu" = torch.ops.aten.clone.default(select)
        add_: "f32[3, 4][4, 1]cpu" = torch.ops.aten.add_.Tensor(clone, 1);  clone = None
        copy_: "f32[3, 4][8, 2]cpu" = torch.ops.aten.copy_.default(select, add_);  select = add_ = copy_ = None
        select_1: "c64[4][1]cpu" = torch.ops.aten.select.int(_conj, 0, 0)
        clone_1: "c64[4][1]cpu" = torch.ops.aten.clone.default(select_1)
        mul_: "c64[4][1]cpu" = torch.ops.aten.mul_.Tensor(clone_1, 2j);  clone_1 = None
        copy__1: "c64[4][1]cpu" = torch.ops.aten.copy_.default(select_1, mul_);  select_1 = mul_ = copy__1 = None
        _conj_2: "c64[3, 4][4, 1]cpu" = torch.ops.aten._conj.default(_conj);  _conj = None
        view_as_real_1: "f32[3, 4, 2][8, 2, 1]cpu" = torch.ops.aten.view_as_real.default(_conj_2);  _conj_2 = None
        _neg_view_1: "f32[3, 4, 2][8, 2, 1]cpu" = torch.ops.aten._neg_view.default(view_as_real_1);  view_as_real_1 = None
        select_2: "f32[3, 4][8, 2]cpu" = torch.ops.aten.select.int(_neg_view_1, 2, 1);  _neg_view_1 = None
        copy__2: "f32[3, 4][4, 1]cpu" = torch.ops.aten.copy_.default(a, select_2);  a = select_2 = copy__2 = None
        return (complex_1,)
