// Runs a decode loop over a KV cache twice, pure and re-inplaced, checks that the results agree, and compares the cost.
// Usage: kv_cache [cuda|eager] [SLOTS]. The default is a cache of 1 GiB on the GPU.
#include <chrono>
#include <cstdio>

#include "compiler.hpp"

namespace {

/// Each of 32 steps writes a key and a value for 8 sequences, and reads a window of the cache for the next token.
constexpr std::string_view decode_loop = R"(# range: slots 64 16777216
class GraphModule(torch.nn.Module):
    def forward(self, cache: "bf16[slots, 2, 1024][2048, 1024, 1]cuda:0", x: "bf16[8, 1024][1024, 1]cuda:0", at: "i64[8][1]cuda:0"):
        zero: "i64[][]cuda:0" = torch.ops.aten.full.default([], 0, dtype = torch.int64, device = device(type='cuda', index=0))
        more = self.more
        step = self.step
        loop = torch.ops.higher_order.while_loop(more, step, (zero, x, cache), (at,))
        last: "bf16[8, 1024][1024, 1]cuda:0" = loop[1]
        filled: "bf16[slots, 2, 1024][2048, 1024, 1]cuda:0" = loop[2]
        copy_: "bf16[slots, 2, 1024][2048, 1024, 1]cuda:0" = torch.ops.aten.copy_.default(cache, filled)
        return (last,)

    class more(torch.nn.Module):
        def forward(self, i: "i64[][]cuda:0", x: "bf16[8, 1024][1024, 1]cuda:0", cache: "bf16[slots, 2, 1024][2048, 1024, 1]cuda:0", at: "i64[8][1]cuda:0"):
            lt: "b8[][]cuda:0" = torch.ops.aten.lt.Scalar(i, 32)
            return lt

    class step(torch.nn.Module):
        def forward(self, i: "i64[][]cuda:0", x: "bf16[8, 1024][1024, 1]cuda:0", cache: "bf16[slots, 2, 1024][2048, 1024, 1]cuda:0", at: "i64[8][1]cuda:0"):
            key: "bf16[8, 1024][1024, 1]cuda:0" = torch.ops.aten.sin.default(x)
            value: "bf16[8, 1024][1024, 1]cuda:0" = torch.ops.aten.cos.default(x)
            both: "bf16[8, 2048][2048, 1]cuda:0" = torch.ops.aten.cat.default([key, value], 1)
            rows: "bf16[8, 2, 1024][2048, 1024, 1]cuda:0" = torch.ops.aten.view.default(both, [8, 2, 1024])
            where: "i64[8][1]cuda:0" = torch.ops.aten.add.Tensor(at, i)
            updated: "bf16[slots, 2, 1024][2048, 1024, 1]cuda:0" = torch.ops.aten.index_put.default(cache, [where], rows)
            window: "bf16[16, 2, 1024][2048, 1024, 1]cuda:0" = torch.ops.aten.slice.Tensor(updated, 0, 0, 16)
            context: "bf16[1024][1]cuda:0" = torch.ops.aten.mean.dim(window, [0, 1])
            next_x: "bf16[8, 1024][1024, 1]cuda:0" = torch.ops.aten.add.Tensor(x, context)
            next_i: "i64[][]cuda:0" = torch.ops.aten.add.Tensor(i, 1)
            return (next_i, next_x, updated)
)";

struct measurement {
  hoplite::digest cache;
  hoplite::digest output;
  std::size_t peak_bytes = 0;
};

measurement measure(jit::compiler& compiler, std::int64_t slots, bool reinplace, int calls) {
  jit::device& on = compiler.on();
  const hoplite::module source = jit::read(decode_loop);
  const auto types = jit::input_types(source, {{"slots", slots}});
  jit::compiled loop = compiler.compile(source, types, {.request = {.disable = true}, .reinplace = reinplace});

  const auto wave = [](std::int64_t i) { return std::sin(static_cast<double>(i)); };
  const std::vector inputs{allocate(on, types[0].tensor()), upload(on, types[1].tensor(), wave),
                           upload(on, types[2].tensor(), [&](std::int64_t i) { return (i - 4) * (slots / 16); })};
  const jit::array cache = array_of(inputs[0]);
  const jit::value first_row = upload(on, hoplite::contiguous(cache.type, {2, 1024}), wave);
  on.copy(std::array{jit::operands{cache, {array_of(first_row).broadcast(cache.shape), cache.type}}});

  on.memory().peak = on.memory().now;
  std::vector<jit::value> outputs;
  std::vector<double> times;
  for (int i = 0; i < calls; ++i) {
    outputs.clear();
    const auto start = std::chrono::steady_clock::now();
    outputs = loop.call(inputs);
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  const auto peak_bytes = static_cast<std::size_t>(on.memory().peak);
  std::printf("%-12s %10.2f ms %10.1f MiB\n", reinplace ? "re-inplaced" : "pure", times[times.size() / 2],
              static_cast<double>(peak_bytes) / (1 << 20));
  return {on.digest(cache), on.digest(array_of(outputs[0])), peak_bytes};
}

}  // namespace

int main(int argc, char** argv) try {
  constexpr int skipped = 77;
  const std::string backend = argc > 1 ? argv[1] : "cuda";
  const std::int64_t slots = argc > 2 ? std::atoll(argv[2]) : 1 << 18;
  if (backend == "cuda" && !jit::open_gpu()) {
    std::puts("skipped: there is no GPU; try `kv_cache eager 64`");
    return skipped;
  }
  jit::compiler compiler(backend, "");
  const int calls = backend == "cuda" ? 11 : 1;
  std::printf("32 steps over a cache of %.2f MiB\n%-12s %13s %14s\n", static_cast<double>(slots) / 256, "graph",
              "median time", "peak memory");
  const measurement pure = measure(compiler, slots, false, calls), in_place = measure(compiler, slots, true, calls);
  if (pure.cache != in_place.cache || pure.output != in_place.output) hoplite::fail("the results differ");
  if (in_place.peak_bytes >= pure.peak_bytes) hoplite::fail("the re-inplaced loop still copies the cache");
  std::printf("the results agree: the cache's digest is %s\n", to_string(pure.cache).c_str());
} catch (const std::exception& problem) {
  std::fprintf(stderr, "kv_cache: %s\n", problem.what());
  return 1;
}
