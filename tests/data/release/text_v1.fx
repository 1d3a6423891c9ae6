# format: 1
# op: demo::scale(Tensor x, float by=2.) -> Tensor
# op: demo::scale_(Tensor(a!) x, float by=2.) -> Tensor(a!)
# op: demo::fill(Tensor(a!) out, Tensor(b!)[] rest, Tensor(c!)? extra, Tensor like) -> ()
# op: higher_order::twice(Graph body, Any *state) -> Any[]
# traits: demo::scale elementwise = True, in_place = 'demo::scale_', version = 3
# traits: demo::fill overwrites = 'out', shape_only = 'like'
# traits: higher_order::twice cacheable = True, subgraphs = [('body', 'repeatedly', 'carry(state)', 'carry(state)')]
# range: s0 2 64
# offset: right 4*s0
# shared: left right
# donated: spare
# constant: weight 0123456789abcdef0123456789abcdef
# constant: body.bias 'sha256:00ff'
# kernel: 0 writes = ['out_ptr'], source = 'fedcba9876543210'
class GraphModule(torch.nn.Module):
    def forward(self, n: "Sym(s0)", left: "f32[s0, 4][4, 1]cuda:0", right: "f32[s0, 4][4, 1]cuda:0", spare: "f32[4][1]cuda:0"):
        weight: "f32[4][1]cuda:0" = self.weight
        scale: "f32[4][1]cuda:0" = torch.ops.demo.scale.default(weight, by = 0.5);  weight = None
        filled = torch.ops.higher_order.auto_functionalized_v2(torch.ops.demo.fill.default, like = scale, _out_base_index = 0, _out_slice_dim = 0, _out_slice_start = 1, _out_slice_end = n, _rest_length = 2, _rest_0_base_index = 1, _rest_0_alias = True, _rest_1_base_index = 0, _rest_1_size = (4,), _rest_1_stride = (1,), _rest_1_storage_offset = 0, _extra_base_index = None, _all_bases = [left, spare]);  n = left = spare = None
        new_left: "f32[s0, 4][4, 1]cuda:0" = filled[1];  filled = None
        row: "f32[4][1]cuda:0" = torch.ops.aten.select.int(right, 0, 1);  right = None
        launch = torch.ops.higher_order.triton_kernel_wrapper_mutation(kernel_idx = 0, constant_args_idx = 0, grid = [(1, 1, 1)], tma_descriptor_metadata = {}, kwargs = {'in_ptr': scale, 'out_ptr': row});  scale = launch = None
        body = self.body
        twice = torch.ops.higher_order.twice(body, row);  body = row = None
        result: "f32[4][1]cuda:0" = twice[0];  twice = None
        return (new_left, result)

    class body(torch.nn.Module):
        def forward(self, x: "f32[4][1]cuda:0"):
            bias: "f32[4][1]cuda:0" = self.bias
            add_: "f32[4][1]cuda:0" = torch.ops.aten.add_.Tensor(x, bias);  x = bias = None
            return (add_,)
