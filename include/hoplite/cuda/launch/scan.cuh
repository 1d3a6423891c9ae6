// The inclusive scan of a tuple of tensors along one dimension.
#pragma once

#include <hoplite/cuda/kernels/scan.cuh>
#include <hoplite/cuda/launch/detail/scan_schedule.cuh>
#include <hoplite/cuda/launch/map.cuh>

namespace hoplite::gpu {

/// The last two arguments of `scan_kernel`: an `Index` of 64 bits, and the method.
struct scan_variant {
  bool wide;
  scan_method method;
};

namespace detail {

inline void require_scannable(std::span<const tensor_ref<const void>> tensors, std::size_t d) {
  if (tensors.size() % 2 != 0) fail("associative_scan needs one output per input");
  require_alike("associative_scan", tensors, tensors.size() / 2);
  if (d >= tensors[0].shape.rank()) fail("associative_scan: ", tensors[0].shape, " has no dimension ", d);
}

/// Only these must be given scratch memory, as release 0.1 promised. Without it, a block takes whole lines.
inline bool has_few_long_lines(const layout& shape, std::size_t d) {
  return shape[d].size > 16384 && shape.count() / shape[d].size <= 128;
}

inline scratch_plan scratch_for(const scan_schedule& schedule) {
  scratch_plan plan;
  plan.reserve(schedule.post_bytes());
  return plan;
}

inline void launch_schedule(const void* kernel, const void* combine, const scan_schedule& schedule, void* posts,
                            cudaStream_t stream) {
  const unsigned blocks = grid_size(schedule.blocks(posts != nullptr));
  const scan_plan plan = schedule.plan(posts);
  if (posts != nullptr) check(cudaMemsetAsync(posts, 0, schedule.post_bytes(), stream), "associative_scan");
  launch("associative_scan", kernel, blocks, {schedule.threads(), schedule.shared_bytes()}, stream, combine, &plan,
         schedule.operands().data());
}

template <class KernelFor>
void scan_by_policy(KernelFor kernel_for, const void* combine, std::span<const tensor_ref<const void>> tensors,
                    std::size_t d, scratch memory, const launch_options& options, const scan_policy& policy) {
  require_scannable(tensors, d);
  if (tensors[0].shape.count() == 0) return;
  const scan_schedule schedule(tensors, d, policy);
  const scratch_plan wanted = scratch_for(schedule);
  const bool splits =
      wanted.bytes() > 0 && (memory.size() >= wanted.bytes() || has_few_long_lines(tensors[0].shape, d));
  void* posts = splits ? wanted.base("associative_scan", memory) : nullptr;
  const bool wide = needs_64_bits(sorted_nest(tensors).reach(), options.index);
  const void* kernel = kernel_for(scan_variant{wide, schedule.across() ? scan_method::across : scan_method::along});
  launch_schedule(kernel, combine, schedule, posts, options.stream);
}

template <class Combine, class Types>
const void* scan_kernel_for(scan_variant variant) {
  return variant.method == scan_method::across ? address_of(scan_kernel<Combine, Types, int64_t, scan_method::across>)
                                               : address_of(scan_kernel<Combine, Types, int64_t, scan_method::along>);
}

}  // namespace detail

/// `tensors` has the outputs, then the inputs. Only a scan of few, long lines fails with less scratch memory than this.
/// Others then give each block whole lines, which can be slower, and rounds differently.
inline std::size_t scan_scratch_bytes(std::span<const tensor_ref<const void>> tensors, std::size_t d) {
  detail::require_scannable(tensors, d);
  return tensors[0].shape.count() == 0 ? 0 : detail::scratch_for({tensors, d, {}}).bytes();
}

template <class... T, class... In>
std::size_t scan_scratch_bytes(const std::tuple<tensor_ref<T>...>& outputs, const std::tuple<tensor_ref<In>...>& inputs,
                               std::size_t d) {
  return scan_scratch_bytes(detail::untyped(outputs, inputs), d);
}

/// `associative_scan` for a combine that is compiled at run time; see `launch_map`.
template <class KernelFor>
void launch_scan(KernelFor kernel_for, const void* combine, std::span<const tensor_ref<const void>> tensors,
                 std::size_t d, scratch memory, const launch_options& options = {}) {
  detail::scan_by_policy(kernel_for, combine, tensors, d, memory, options, {});
}

/// `combine(earlier..., later...)` must be associative and have no effects: it is also called on padding, whose
/// results are dropped. An output may be its input. For a reverse scan, `flip` the inputs and the outputs.
template <class Combine, class... T, class... In>
void associative_scan(const Combine& combine, const std::tuple<tensor_ref<T>...>& outputs,
                      const std::tuple<tensor_ref<In>...>& inputs, std::size_t d, scratch memory,
                      const launch_options& options = {}) {
  static_assert(std::is_same_v<types<T...>, types<std::remove_const_t<In>...>>, "each output has its input's type");
  launch_scan(detail::scan_kernel_for<Combine, types<T...>>, &combine, detail::untyped(outputs, inputs), d, memory,
              options);
}

}  // namespace hoplite::gpu
