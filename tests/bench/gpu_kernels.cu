// The kernels behind a C interface, for gpu_times.py to call on PyTorch's tensors.
#include <cub/device/device_scan.cuh>
#include <hoplite/cuda/launch/copy.cuh>
#include <hoplite/cuda/launch/digest.cuh>
#include <hoplite/cuda/launch/index_accumulate.cuh>
#include <hoplite/cuda/launch/scan.cuh>

namespace gpu = hoplite::gpu;
using handle = gpu::tensor_ref<void>;
using tensor_list = std::vector<gpu::tensor_ref<float>>;

struct add {
  template <class T>
  __device__ T operator()(T a, T b) const {
    return static_cast<T>(a + b);
  }
};

struct recurrence {
  __device__ auto operator()(float gate0, float value0, float gate1, float value1) const {
    return cuda::std::tuple{gate0 * gate1, gate1 * value0 + value1};
  }
};

namespace {

template <class T>
gpu::tensor_ref<T> typed(const handle* t) {
  return {static_cast<T*>(t->data), t->shape};
}
gpu::tensor_ref<float> f32(const handle* t) { return typed<float>(t); }
gpu::scratch bytes(const handle* t) {
  return {static_cast<std::byte*>(t->data), static_cast<std::size_t>(t->shape.count())};
}
gpu::index_fault* fault(const handle* t) { return static_cast<gpu::index_fault*>(t->data); }
std::array<gpu::tensor_ref<const void>, 1> only(const handle* t) { return {*t}; }

/// Scans are timed on one type of each size.
template <class Visit>
void with_type(const handle* t, Visit visit) {
  if (t->element_bytes == 4) return visit(float{});
  if (t->element_bytes == 2) return visit(__nv_bfloat16{});
  visit(std::uint8_t{});
}

}  // namespace

extern "C" {

// Handles live until the process ends.
handle* make_tensor(void* data, std::int64_t element_bytes, std::size_t rank, const std::int64_t* sizes,
                    const std::int64_t* strides) {
  return new handle(data, gpu::layout(std::span(sizes, rank), std::span(strides, rank)), element_bytes);
}

tensor_list* make_list(std::size_t count, const handle* const* items) {
  auto* list = new tensor_list;
  for (const handle* item : std::span(items, count)) list->push_back(f32(item));
  return list;
}

void copy(const handle* target, const handle* source) { gpu::copy(*target, *source); }

void scatter_first_columns(const handle* result, const handle* base, const handle* source) {
  gpu::slice_scatter(*result, *base, *source, 1, 0);
}

void index_put(const handle* target, const handle* rows, const handle* values, const handle* faults) {
  gpu::index_put(*target, only(rows), *values, fault(faults));
}

void index_accumulate(const handle* target, const handle* rows, const handle* values, const handle* faults,
                      const handle* memory) {
  gpu::index_accumulate(f32(target), only(rows), f32(values), fault(faults), bytes(memory));
}

void cumsum(const handle* result, const handle* source, std::size_t d, const handle* memory) {
  with_type(source, [&]<class T>(T) {
    gpu::associative_scan(add{}, std::tuple{typed<T>(result)}, std::tuple{typed<T>(source)}, d, bytes(memory));
  });
}

/// Of one dense line. CUB sums bfloat16 in bfloat16, so that result is only good for its time.
void cub_cumsum(const handle* result, const handle* source, const handle* memory) {
  with_type(source, [&]<class T>(T) {
    std::size_t size = bytes(memory).size();
    gpu::check(cub::DeviceScan::InclusiveSum(memory->data, size, typed<T>(source).data, typed<T>(result).data,
                                             static_cast<int>(source->shape.count())),
               "DeviceScan");
  });
}

void linear_recurrence(const handle* gates_out, const handle* values_out, const handle* gates, const handle* values,
                       const handle* memory) {
  gpu::associative_scan(recurrence{}, std::tuple{f32(gates_out), f32(values_out)}, std::tuple{f32(gates), f32(values)},
                        1, bytes(memory));
}

void foreach_add(const tensor_list* xs, const tensor_list* ys) {
  gpu::foreach_map(add{}, std::tie(*xs), std::tie(*xs, *ys));
}

void digest(const handle* result, const handle* values, const handle* memory) {
  gpu::constant_digest(static_cast<hoplite::digest*>(result->data), *values, bytes(memory));
}

void host_digest(const handle* result, const handle* values) {
  const auto size = static_cast<std::size_t>(values->shape.count() * values->element_bytes);
  *static_cast<hoplite::digest*>(result->data) =
      hoplite::constant_digest({static_cast<const std::byte*>(values->data), size});
}
}
