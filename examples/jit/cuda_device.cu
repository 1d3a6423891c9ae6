// The `cuda` backend's device: hoplite's kernels on one stream.
#include <hoplite/cuda/launch/copy.cuh>
#include <hoplite/cuda/launch/digest.cuh>
#include <hoplite/cuda/launch/index_accumulate.cuh>
#include <hoplite/cuda/launch/scan.cuh>
#include <iterator>
#include <map>
#include <sstream>

#include "cuda_code.hpp"
#include "cuda_sum.cuh"
#include "device.hpp"
#include "number.hpp"

namespace jit {

namespace gpu = hoplite::gpu;
using std::int64_t;
using untyped_list = std::vector<gpu::tensor_ref<const void>>;

namespace {

/// Makes a CUDA object with `create(&handle)`, and owns it.
template <class Object, class Create>
std::shared_ptr<Object> make(std::string_view what, cudaError_t (*destroy)(Object*), Create create) {
  Object* handle = nullptr;
  gpu::check(create(&handle), what);
  return {handle, destroy};
}

__global__ void count_up_kernel(int64_t* positions, int64_t count) {
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) positions[i] = i;
}

class cuda_device final : public device {
 public:
  cuda_device() { clear_fault(); }

  std::string target() const override { return architecture() + ", " + cuda_toolkit_version(); }
  std::string build(std::span<const kernel> kernels, const build_options& options) override;
  std::vector<std::unique_ptr<loaded_kernel>> load(std::span<const kernel> kernels, const std::string& code) override;

  std::shared_ptr<std::byte> allocate(std::size_t bytes) override {
    return pool_.take(bytes, [&](std::size_t size) {
      return make<void>("allocating " + std::to_string(size) + " bytes", cudaFree, [&](void** data) {
        if (cudaMalloc(data, size) == cudaSuccess) return cudaSuccess;
        cudaGetLastError();
        if (!is_recording_) pool_.free_spare_blocks();
        return cudaMalloc(data, size);
      });
    });
  }

  memory_use& memory() override { return *memory_; }

  void transfer(void* to, const void* from, std::size_t bytes) override {
    gpu::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream()), "transfer");
    gpu::check(cudaStreamSynchronize(stream()), "transfer");
  }

  void copy(std::span<const operands> pairs) override {
    std::vector<gpu::copy_job> jobs;
    for (const operands& pair : pairs) jobs.push_back({pair[0], pair[1]});
    gpu::batched_copy(jobs, stream());
  }

  void index_put(const array& target, const operands& indices, const array& values, bool accumulate) override {
    const untyped_list list(indices.begin(), indices.end());
    if (!accumulate) return gpu::index_put(target, list, values, fault(), stream());
    with_type<__half, __nv_bfloat16>(target.type, [&]<class T>(T) {
      const gpu::tensor_ref<T> typed(static_cast<T*>(target.data), target.shape);
      const std::size_t bytes = gpu::index_accumulate_scratch_bytes(typed, list);
      gpu::index_accumulate(typed, list, {static_cast<const T*>(values.data), values.shape}, fault(),
                            {allocate(bytes).get(), bytes}, stream());
    });
  }

  void index_get(const array& values, const array& source, const operands& indices) override {
    gpu::index_get(values, source, untyped_list(indices.begin(), indices.end()), fault(), stream());
  }

  void count_up(const array& positions) override {
    count_up_kernel<<<128, 256, 0, stream()>>>(static_cast<int64_t*>(positions.data), positions.shape.count());
    gpu::check(cudaGetLastError(), "arange");
  }

  void sum(const array& totals, const array& source) override {
    constexpr int64_t enough_blocks = 2048, worth_a_block = 4096;
    const auto sum_into = [&](void* to, const array& from, std::size_t kept, int64_t parts) {
      with_type<__half, __nv_bfloat16>(
          from.type, [&]<class T>(T) { sum_parts<T>(to, from, kept, static_cast<unsigned>(parts), stream()); });
    };
    const int64_t rows = totals.shape.count();
    if (rows == 0) return;
    const int64_t parts = std::min(enough_blocks, source.shape.count() / worth_a_block) / rows;
    if (parts <= 1) return sum_into(totals.data, source, totals.shape.rank(), 1);
    const auto partial = allocate(static_cast<std::size_t>(rows * parts * totals.element_bytes));
    sum_into(partial.get(), source, totals.shape.rank(), parts);
    sum_into(totals.data, array({partial.get(), {rows, parts}, totals.element_bytes}, totals.type), 1, 1);
  }

  hoplite::digest digest(const array& values) override {
    hoplite::digest result;
    const std::size_t bytes = gpu::digest_scratch_bytes(values);
    const auto on_device = allocate(sizeof result);
    gpu::constant_digest(reinterpret_cast<hoplite::digest*>(on_device.get()), values, {allocate(bytes).get(), bytes},
                         stream());
    transfer(&result, on_device.get(), sizeof result);
    return result;
  }

  void finish() override {
    gpu::index_fault found{};
    transfer(&found, fault(), sizeof found);
    if (found.count == 0) return;
    clear_fault();
    hoplite::fail("the index ", found.index, " is out of range");
  }

  std::function<void()> record(const std::function<void()>& enqueue) override {
    // The graph keeps using its temporaries' addresses, so they come from a pool that nothing else draws on.
    const block_pool own(memory_);
    gpu::check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeRelaxed), "recording");
    const block_pool usual = std::exchange(pool_, own);
    is_recording_ = true;
    std::exception_ptr problem;
    try {
      enqueue();
    } catch (...) {
      problem = std::current_exception();
    }
    is_recording_ = false;
    pool_ = usual;
    const auto graph =
        make("recording", cudaGraphDestroy, [&](cudaGraph_t* made) { return cudaStreamEndCapture(stream(), made); });
    if (problem) std::rethrow_exception(problem);
    const auto ready = make("recording", cudaGraphExecDestroy,
                            [&](cudaGraphExec_t* made) { return cudaGraphInstantiate(made, graph.get()); });
    return [own, ready, on = stream_] { gpu::check(cudaGraphLaunch(ready.get(), on.get()), "replaying"); };
  }

  cudaStream_t stream() const { return stream_.get(); }

 private:
  static std::string architecture() {
    int id = 0, major = 0, minor = 0;
    gpu::check(cudaGetDevice(&id), "finding the GPU");
    gpu::check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, id), "finding the GPU");
    gpu::check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, id), "finding the GPU");
    return "sm_" + std::to_string(10 * major + minor);
  }

  gpu::index_fault* fault() const { return static_cast<gpu::index_fault*>(fault_.get()); }
  void clear_fault() { gpu::check(cudaMemsetAsync(fault(), 0, sizeof(gpu::index_fault), stream()), "clearing"); }

  std::shared_ptr<CUstream_st> stream_ = make("making a stream", cudaStreamDestroy, cudaStreamCreate);
  std::shared_ptr<void> fault_ =
      make<void>("allocating", cudaFree, [](void** data) { return cudaMalloc(data, sizeof(gpu::index_fault)); });
  std::shared_ptr<memory_use> memory_ = std::make_shared<memory_use>();
  block_pool pool_{memory_};
  bool is_recording_ = false;
};

using library = std::shared_ptr<CUlib_st>;

library load_cubin(const std::string& cubin) {
  // CUDA may read the bytes as late as the first launch.
  const auto bytes = std::make_shared<std::string>(cubin);
  cudaLibrary_t handle = nullptr;
  gpu::check(cudaLibraryLoadData(&handle, bytes->data(), nullptr, nullptr, 0, nullptr, nullptr, 0), "loading code");
  return {handle, [bytes](cudaLibrary_t loaded) { cudaLibraryUnload(loaded); }};
}

class cuda_kernel final : public loaded_kernel {
 public:
  cuda_kernel(cuda_device& owner, const kernel& code, library from, std::span<const std::string> names, int threads)
      : owner_(owner), code_(code), library_(std::move(from)), options_(owner.stream()) {
    options_.index = code.wide ? gpu::indexing::bits64 : gpu::indexing::bits32;
    options_.map_threads = threads;
    for (const std::string& name : names) {
      cudaKernel_t entry = nullptr;
      gpu::check(cudaLibraryGetKernel(&entry, library_.get(), name.c_str()), "finding a kernel");
      entries_.push_back(entry);
    }
  }

  void map(std::span<const operands> calls, std::span<const int64_t> scalars) override {
    const void* functor = scalars.empty() ? &no_scalars_ : scalars.data();
    const auto entry = [&](gpu::map_variant variant) { return entries_[variant.packed ? 1 : 0]; };
    if (code_.use == kernel::foreach && calls.size() > 1) {
      const auto views = [&](std::size_t i) { return std::vector<gpu::tensor_view>(calls[i].begin(), calls[i].end()); };
      return gpu::launch_foreach(entries_[2], entry, functor, calls.size(), 1, views, options_);
    }
    for (const operands& call : calls)
      gpu::launch_map(entry, functor, untyped_list(call.begin(), call.end()), 1, options_);
  }

  void scan(const operands& call) override {
    const untyped_list tensors(call.begin(), call.end());
    const std::size_t bytes = gpu::scan_scratch_bytes(tensors, 0);
    const auto entry = [&](gpu::scan_variant variant) {
      return entries_[variant.method == gpu::scan_method::across ? 1 : 0];
    };
    gpu::launch_scan(entry, &no_scalars_, tensors, 0, {owner_.allocate(bytes).get(), bytes}, options_);
  }

  /// Times block sizes on dense tensors of `count` elements. `descend` also tries the winner's neighbours.
  int tune(int64_t count, bool descend) {
    std::vector<std::shared_ptr<std::byte>> storage;
    operands call;
    const auto add_tensor = [&](dtype type) {
      const auto bytes = static_cast<std::size_t>(count * element_size(type));
      call.push_back({{storage.emplace_back(owner_.allocate(bytes)).get(), {count}, element_size(type)}, type});
      gpu::check(cudaMemsetAsync(call.back().data, 1, bytes, owner_.stream()), "tuning");
    };
    add_tensor(code_.terms[code_.results[0]].type);
    for (const dtype type : code_.inputs) add_tensor(type);

    std::map<int, float> times;
    const auto time = [&](int threads) {
      if (threads >= 32 && threads <= most_threads() && !times.contains(threads))
        times[threads] = time_map(call, threads);
    };
    const auto best = [&] {
      return std::min_element(times.begin(), times.end(), [](auto a, auto b) { return a.second < b.second; })->first;
    };
    for (const int threads : {128, 256, 512}) time(threads);
    for (int from = 0; descend && from != best();) {
      from = best();
      for (const int threads : {from / 2, from - 32, from + 32, from * 2}) time(threads / 32 * 32);
    }
    return best();
  }

 private:
  int most_threads() const {
    int most = 1024;
    for (const void* entry : entries_) {
      cudaFuncAttributes attributes{};
      gpu::check(cudaFuncGetAttributes(&attributes, entry), "tuning");
      most = std::min(most, attributes.maxThreadsPerBlock);
    }
    return most;
  }

  float time_map(const operands& call, int threads) {
    constexpr int repeats = 10;
    options_.map_threads = threads;
    const std::vector<int64_t> scalars(code_.scalars, 1);
    const auto mark = [&] {
      const auto event = make("tuning", cudaEventDestroy, [](cudaEvent_t* made) { return cudaEventCreate(made); });
      gpu::check(cudaEventRecord(event.get(), owner_.stream()), "tuning");
      return event;
    };
    map({&call, 1}, scalars);
    const auto start = mark();
    for (int i = 0; i < repeats; ++i) map({&call, 1}, scalars);
    const auto stop = mark();
    float milliseconds = 0;
    gpu::check(cudaEventSynchronize(stop.get()), "tuning");
    gpu::check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "tuning");
    return milliseconds;
  }

  cuda_device& owner_;
  kernel code_;
  library library_;
  gpu::launch_options options_;
  std::vector<const void*> entries_;
  int64_t no_scalars_ = 0;
};

/// One line for each kernel, with its block size and entry points, and then the cubin.
std::string cuda_device::build(std::span<const kernel> kernels, const build_options& options) {
  constexpr int64_t fills_the_device = 1 << 25;
  const cuda_module built = compile_cuda(kernels, architecture());
  const library trial = options.autotune && !kernels.empty() ? load_cubin(built.cubin) : nullptr;
  std::ostringstream code;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    int threads = gpu::launch_options().map_threads;
    if (trial && kernels[i].use != kernel::scan) {
      const int64_t count = std::clamp<int64_t>(options.typical_counts[i], 1, fills_the_device);
      threads = cuda_kernel(*this, kernels[i], trial, built.entry_points[i], threads).tune(count, options.descend);
    }
    code << threads;
    for (const std::string& name : built.entry_points[i]) code << ' ' << name;
    code << '\n';
  }
  return code.str() + built.cubin;
}

std::vector<std::unique_ptr<loaded_kernel>> cuda_device::load(std::span<const kernel> kernels,
                                                              const std::string& code) {
  std::vector<std::unique_ptr<loaded_kernel>> loaded;
  if (kernels.empty()) return loaded;
  std::istringstream text(code);
  std::vector<std::string> lines(kernels.size());
  for (std::string& line : lines) std::getline(text, line);
  const library from = load_cubin(code.substr(static_cast<std::size_t>(text.tellg())));
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    std::istringstream line(lines[i]);
    int threads = 0;
    line >> threads;
    const std::vector<std::string> names(std::istream_iterator<std::string>(line), {});
    loaded.push_back(std::make_unique<cuda_kernel>(*this, kernels[i], from, names, threads));
  }
  return loaded;
}

}  // namespace

std::unique_ptr<device> open_gpu() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) return nullptr;
  return std::make_unique<cuda_device>();
}

}  // namespace jit
