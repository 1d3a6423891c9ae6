# op: demo::scale(Tensor(a!) x, float by=2.0, *, str how="exact") -> ()
class graph(torch.nn.Module):
    def forward(self, x: "bf16[3, 4][1, 3]cuda:1"):
        scale = torch.ops.demo.scale.default(x, -0.5)
        return (x,)
