# format: 1
class f(torch.nn.Module):
    def forward(self, x: "f32[1, 2, 2, 2][8, 1, 4, 2]cpu", where: "i64[1, 2, 2, 2][8, 1, 4, 2]cpu", dst: "f32[2, 1, 2, 4, 4][32, 32, 16, 4, 1]cpu"):
        select: "f32[1, 2, 4, 4][32, 16, 4, 1]cpu" = torch.ops.aten.select.int(dst, 0, 1);  dst = None
        max_unpool2d: "f32[1, 2, 4, 4][32, 16, 4, 1]cpu" = torch.ops.aten.max_unpool2d.out(x, where, [4, 4], out = select);  x = where = select = max_unpool2d = None
        return ()
