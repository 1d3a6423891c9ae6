# format: 1
# op: demo::bump_all_(Tensor(a!)[] xs) -> ()
# range: u487988 0 1
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[4][1]cpu", index: "i64[1][1]cpu"):
        ones: "f32[3, 4][4, 1]cpu" = torch.ops.aten.ones.default([3, 4])
        subgraph = self.subgraph
        scan = torch.ops.higher_order.scan(subgraph, [ones, x0, ones], [ones], []);  subgraph = x0 = None
        getitem: "f32[3, 4][4, 1]cpu" = scan[0];  scan = None
        slice_1: "f32[3, 2][4, 1]cpu" = torch.ops.aten.slice.Tensor(ones, 1, 2, 4, 1)
        view: "f16[3, 4][8, 1]cpu" = torch.ops.aten.view.dtype(slice_1, torch.float16);  slice_1 = None
        transpose: "f16[4, 3][1, 8]cpu" = torch.ops.aten.transpose.int(view, 0, 1);  view = None
        _local_scalar_dense: "Sym(u487988)" = torch.ops.aten._local_scalar_dense.default(index);  index = None
        add: "Sym(u487988 + 1)" = _local_scalar_dense + 1
        slice_2: "f16[4, 1][1, 8]cpu" = torch.ops.aten.slice.Tensor(transpose, 1, _local_scalar_dense, add);  transpose = _local_scalar_dense = add = None
        bump_all_ = torch.ops.demo.bump_all_.default([getitem, slice_2]);  getitem = slice_2 = bump_all_ = None
        return (ones,)

    class subgraph(torch.nn.Module):
        def forward(self, arg: "f32[3, 4][4, 1]cpu", arg_1: "f32[4][1]cpu", arg_2: "f32[3, 4][4, 1]cpu", arg_3: "f32[4][1]cpu"):
            select: "f32[][]cpu" = torch.ops.aten.select.int(arg_1, 0, 3)
            copy_: "f32[][]cpu" = torch.ops.aten.copy_.default(select, select);  select = None
            return (arg, arg_1, arg_2, copy_)
