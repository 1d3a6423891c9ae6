# v17 has its turn after v27 has saved v15 and written it, and then moves to its store.
# format: 1
class f(torch.nn.Module):
    def forward(self, x0: "f32[4, 4][4, 1]cpu", v16: "f32[2, 4][4, 1]cpu", v14: "f32[4, 4][1, 4]cpu", v22: "f32[2, 2][4, 1]cpu"):
        v0: "f32[2, 4, 4][16, 4, 1]cpu" = torch.ops.aten.stack.default([x0, x0])
        v1: "f32[4, 4][4, 1]cpu" = torch.ops.aten.mul.Tensor(x0, 3)
        v2: "f32[4, 4][4, 1]cpu" = torch.ops.aten.mul.out(v1, v1, out = x0);  v2 = None
        v3: "f32[2, 4, 4][16, 4, 1]cpu" = torch.ops.aten.mul_.Tensor(v0, v1);  v3 = None
        v4: "f32[8, 2][2, 1]cpu" = torch.ops.aten.view.default(v1, [-1, 2])
        v7: "f32[4][1]cpu" = torch.ops.aten.select.int(x0, 0, 0);  x0 = None
        v9: "f32[8, 2][2, 1]cpu" = torch.ops.aten.clone.default(v4)
        v15: "f32[2, 4][16, 4]cpu" = torch.ops.aten.select.int(v0, 2, -2)
        v17: "f32[2, 4][4, 1]cpu" = torch.ops.aten.sub.Tensor(v15, v16)
        v18: "f32[2, 4, 4][16, 4, 1]cpu" = torch.ops.aten.select_scatter.default(v0, v17, 2, -2);  v0 = v17 = None
        v24 = torch.ops.aten._foreach_add.List([v22, v9], [v22, v4]);  v9 = None
        v25: "f32[2, 2][2, 1]cpu" = v24[0];  v24 = None
        v27: "f32[2, 4][16, 4]cpu" = torch.ops.aten.slice_scatter.default(v15, v25, 1, -99, 2, 1)
        v29 = torch.ops.aten.max.dim(v25, 0)
        v31: "i64[2][1]cpu" = v29[1];  v29 = None
        v32 = torch.ops.aten._foreach_add.List([v15, v15], [v27, v16]);  v15 = v27 = v16 = None
        v33: "f32[2, 4][4, 1]cpu" = v32[0];  v32 = None
        v36: "f32[4][1]cpu" = torch.ops.aten.addcmul.default(v7, v7, v7)
        v37: "f32[2, 4][4, 1]cpu" = torch.ops.aten.select_scatter.default(v33, v36, 0, -1);  v33 = v36 = None
        v40: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(v7, 0, 0, 2)
        v41: "f32[4][1]cpu" = torch.ops.aten.index_put.default(v7, [v31], v40, True);  v7 = None
        v43: "f32[2][1]cpu" = torch.ops.aten.slice.Tensor(v41, 0, 0, 2);  v41 = None
        v44: "f32[2][1]cpu" = torch.ops.aten.add.Tensor(v43, v40);  v43 = None
        v45: "f32[2][1]cpu" = torch.ops.aten.copy_.default(v40, v44);  v44 = v45 = None
        v48 = torch.ops.aten._foreach_zero_.default([v40, v14]);  v40 = v48 = None
        v51: "f32[2, 2][2, 1]cpu" = torch.ops.aten.index_copy.default(v25, 0, v31, v22);  v25 = v31 = v22 = None
        v52: "f32[4, 4][4, 1]cpu" = torch.ops.aten.copy_.default(v1, v14);  v1 = v14 = v52 = None
        v53: "f32[][]cpu" = torch.ops.aten.sum.default(v4);  v4 = None
        v54: "f32[][]cpu" = torch.ops.aten.sum.default(v18);  v18 = None
        v59: "f32[][]cpu" = torch.ops.aten.sum.default(v37);  v37 = None
        v64: "f32[][]cpu" = torch.ops.aten.sum.default(v51);  v51 = None
        return (v53, v54, v59, v64)
