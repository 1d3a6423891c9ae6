# format: 1
# range: s1 0 64
# offset: x0 4
# offset: x1 2*s1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", x1: "f32[2, 3, 4][12, 4, 1]cpu", x2: "f32[3, 4][4, 1]cpu", index: "i64[1][1]cpu"):
        select: "f32[4][1]cpu" = torch.ops.aten.select.int(x2, 0, 0);  x2 = None
        triton_kernel_wrapper_functional = torch.ops.higher_order.triton_kernel_wrapper_functional(kernel_idx = 0, constant_args_idx = 0, grid = [[1, 1, 1]], tma_descriptor_metadata = {}, kwargs = {'other': select, 'out': x0, 'n': 4}, tensors_to_clone = ['out'])
        getitem: "f32[4][1]cpu" = triton_kernel_wrapper_functional['out'];  triton_kernel_wrapper_functional = None
        _foreach_copy_ = torch.ops.aten._foreach_copy_.default([x0, getitem], [select, select]);  x0 = select = _foreach_copy_ = None
        return (getitem,)
