# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[2, 2, 3, 3][18, 1, 6, 2]cpu", dst: "f32[2, 2, 4, 5, 5][200, 100, 25, 5, 1]cpu"):
        select: "f32[2, 4, 5, 5][100, 25, 5, 1]cpu" = torch.ops.aten.select.int(dst, 0, 1);  dst = None
        reflection_pad3d: "f32[2, 4, 5, 5][100, 25, 5, 1]cpu" = torch.ops.aten.reflection_pad3d.out(x, [1, 1, 1, 1, 1, 1], out = select);  x = select = reflection_pad3d = None
        return ()
