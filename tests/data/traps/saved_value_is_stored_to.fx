# x0 is saved for the foreach call, but the store must still write x0 itself
# op: demo::reverse_out(Tensor x, Tensor(a!) out) -> ()
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu"):
        auto_functionalized = torch.ops.higher_order.auto_functionalized(torch.ops.demo.reverse_out.default, x = x0, out = x0)
        getitem: "f32[4][1]cpu" = auto_functionalized[1];  auto_functionalized = None
        _foreach_add = torch.ops.aten._foreach_add.List([getitem, x0], [x0, getitem]);  getitem = None
        getitem_1: "f32[4][1]cpu" = _foreach_add[0];  _foreach_add = None
        copy_: "f32[4][1]cpu" = torch.ops.aten.copy_.default(x0, getitem_1);  x0 = getitem_1 = copy_ = None
        return ()
