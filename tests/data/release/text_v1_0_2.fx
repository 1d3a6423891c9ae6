# format: 1
# default-dtype: f64
# default-device: cuda:0
# op: demo::put_(Tensor(a!) x, Tensor source) -> Tensor(a!)
# op: demo::put(Tensor x, Tensor source) -> Tensor
# op: demo::send(Tensor x) -> Tensor
# op: demo::wait(Tensor(a) x) -> Tensor(a)
# op: demo::glue(Tensor[] parts, int dim) -> Tensor
# op: demo::launch(Tensor x, str? source=None, str? flags=None) -> Tensor
# op: demo::switch_to(int stream) -> ()
# op: higher_order::pick(Any which, Graph[] cases, Any[] operands) -> Any[]
# op: higher_order::spin(Graph body, Any[] state) -> Any[]
# op: higher_order::for_all(Graph body, Any[] state) -> Any[]
# traits: demo::put_ elementwise_in = 'source', proven = [('cpu', 'dense', 'identical', True), ('cuda', 'all_contiguous', 'none', False), ('elsewhere', 'any', 'same_elements', True)]
# traits: demo::put copies_base = True, in_place = 'demo::put_'
# traits: demo::send effects = 'collective', asynchronous = True, returns_contiguous = True
# traits: demo::wait waits_for = 'x'
# traits: demo::glue joins = 'aten::slice.Tensor'
# traits: demo::launch cacheable_with = 'source, flags'
# traits: demo::switch_to effects = 'stream'
# traits: higher_order::pick cacheable = True, subgraphs = [('cases', 'one_of', 'capture(operands)', 'forwarded')]
# traits: higher_order::spin subgraphs = [('body', 'repeatedly', 'carry(state)', 'carry(state)')], exchanges_carries = True
# traits: higher_order::for_all subgraphs = [('body', 'in_parallel', 'carry(state)', 'carry(state)')]
# op: streams::record_event(SymInt event_index, SymInt stream_index) -> ()
# range: s0 -9223372036854775808 9223372036854775807
# kernel: 0 writes = ['out_ptr'], source = '60303ae2', configs = '[]', constants = {0: 'BLOCK=16'}
# kernel: large writes = ['out_ptr'], source = '60303ae2', configs = '[]', constants = {1: 'BLOCK=32'}
class GraphModule(torch.nn.Module):
    def forward(self, which: "Sym(s0)", x: "f64[4][1]cuda:0"):
        ones: "f64[4][1]cuda:0" = torch.ops.aten.ones.default([4])
        small = torch.ops.higher_order.triton_kernel_wrapper_mutation(kernel_idx = 0, constant_args_idx = 0, grid = [(1, 1, 1)], tma_descriptor_metadata = {}, kwargs = {'in_ptr': x, 'out_ptr': ones});  small = None
        large = torch.ops.higher_order.triton_kernel_wrapper_mutation(kernel_idx = 0, constant_args_idx = 1, grid = [(1, 1, 1)], tma_descriptor_metadata = {}, kwargs = {'in_ptr': x, 'out_ptr': ones});  x = large = None
        record = torch.ops.streams.record_event.default(0, 1);  record = None
        keep = self.keep
        update = self.update
        pick = torch.ops.higher_order.pick(which, [keep, update], [ones]);  which = keep = update = ones = None
        picked: "f64[4][1]cuda:0" = pick[0];  pick = None
        return (picked,)

    class keep(torch.nn.Module):
        def forward(self, a: "f64[4][1]cuda:0"):
            return (a,)

    class update(torch.nn.Module):
        def forward(self, b: "f64[4][1]cuda:0"):
            put: "f64[4][1]cuda:0" = torch.ops.demo.put.default(b, b);  b = None
            return (put,)
