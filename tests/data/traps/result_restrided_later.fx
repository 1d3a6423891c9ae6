# In place, neg_1 would be neg, whose sizes unsqueeze_ would change too.
# format: 1
# op: demo::fill_out(Tensor x, *, Tensor(a!) out) -> Tensor(a!)
# traits: demo::fill_out out_tagged = True
class GraphModule(torch.nn.Module):
    def forward(self, x0: "f32[3, 4][1, 3]cpu"):
        transpose: "f32[4, 3][3, 1]cpu" = torch.ops.aten.transpose.int(x0, 0, 1);  x0 = None
        neg: "f32[4, 3][3, 1]cpu" = torch.ops.aten.neg.default(transpose)
        neg_1: "f32[4, 3][3, 1]cpu" = torch.ops.aten.neg.default(neg)
        unsqueeze_: "f32[1, 4, 3][12, 3, 1]cpu" = torch.ops.aten.unsqueeze_.default(neg_1, 0);  neg_1 = unsqueeze_ = None
        empty_like: "f32[4, 3][3, 1]cpu" = torch.ops.aten.empty_like.default(neg);  neg = None
        fill_out: "f32[4, 3][3, 1]cpu" = torch.ops.demo.fill_out.default(transpose, out = empty_like);  transpose = empty_like = fill_out = None
        return ()
