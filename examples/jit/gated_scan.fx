# range: s0 2 1048576
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[s0, 1024][1024, 1]cpu", gate: "f32[s0, 1024][1024, 1]cpu", state: "f32[2, 1024][1024, 1]cpu"):
        keep: "f32[s0, 1024][1024, 1]cpu" = torch.ops.aten.sigmoid.default(gate)
        fresh: "f32[s0, 1024][1024, 1]cpu" = torch.ops.aten.rsub.Scalar(keep, 1)
        squashed: "f32[s0, 1024][1024, 1]cpu" = torch.ops.aten.tanh.default(x)
        update: "f32[s0, 1024][1024, 1]cpu" = torch.ops.aten.mul.Tensor(fresh, squashed)
        combine = self.combine
        scanned = torch.ops.higher_order.associative_scan(combine, [keep, update], ())
        hidden: "f32[s0, 1024][1024, 1]cpu" = scanned[1]
        last: "f32[1024][1]cpu" = torch.ops.aten.select.int(hidden, 0, -1)
        newest: "f32[1024][1]cpu" = torch.ops.aten.select.int(state, 0, 0)
        copy_: "f32[1024][1]cpu" = torch.ops.aten.copy_.default(newest, last)
        average: "f32[1024][1]cpu" = torch.ops.aten.select.int(state, 0, 1)
        lerp_: "f32[1024][1]cpu" = torch.ops.aten.lerp_.Scalar(average, last, 0.125)
        energy: "f32[s0][1]cpu" = torch.ops.aten.sum.dim_IntList(hidden, [1])
        return (energy,)

    class combine(torch.nn.Module):
        def forward(self, a0: "f32[1024][1]cpu", b0: "f32[1024][1]cpu", a1: "f32[1024][1]cpu", b1: "f32[1024][1]cpu"):
            a: "f32[1024][1]cpu" = torch.ops.aten.mul.Tensor(a0, a1)
            kept: "f32[1024][1]cpu" = torch.ops.aten.mul.Tensor(a1, b0)
            b: "f32[1024][1]cpu" = torch.ops.aten.add.Tensor(kept, b1)
            return [a, b]
