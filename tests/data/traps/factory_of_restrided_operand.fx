# full_like may not run again once squeeze_ has changed its operand's sizes.
# format: 1
class f(torch.nn.Module):
    def forward(self, v16: "f32[1, 1][1, 1]cpu", v7: "f32[1, 2][1, 4]cpu"):
        v8: "f32[1, 2][1, 1]cpu" = torch.ops.aten.full_like.default(v7, 4)
        v13: "f32[2][4]cpu" = torch.ops.aten.squeeze_.default(v7);  v7 = v13 = None
        v18: "f32[1, 2][1, 1]cpu" = torch.ops.aten.slice_scatter.default(v8, v16, 1, -1, 9223372036854775807, 1);  v16 = None
        v20: "i64[2][1]cpu" = torch.ops.aten.arange.start_step(1, -1, -1, device = device(type='cpu'))
        v22: "f32[1, 2][1, 1]cpu" = torch.ops.aten.index_add_.default(v18, 1, v20, v8);  v18 = v20 = v8 = v22 = None
        return ()
