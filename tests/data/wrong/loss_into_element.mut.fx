# format: 1
class f(torch.nn.Module):
    def forward(self, losses: "f32[8][1]cpu", a: "f32[4][1]cpu", b: "f32[4][1]cpu"):
        select: "f32[][]cpu" = torch.ops.aten.select.int(losses, 0, 1);  losses = None
        loss: "f32[][]cpu" = torch.ops.aten.huber_loss.out(a, b, out = select);  a = b = select = loss = None
        return ()
