// The inclusive scan of a tuple of tensors along one dimension.
#pragma once

#include <hoplite/cuda/kernels/scan.cuh>
#include <hoplite/cuda/launch/map.cuh>

namespace hoplite::gpu {

/// The last two arguments of `scan_kernel`: an `Index` of 64 bits, and the method.
struct scan_variant {
  bool wide;
  scan_method method;
};

namespace detail {

/// Fixed, so that a result does not depend on the device. It is a few blocks for each multiprocessor of a large one.
inline constexpr int64_t blocks_to_fill_device = 512;

struct scan_schedule {
  loop_nest lines;
  scan_method method = scan_method::across;
  int64_t length = 0, segment_length = 0, segments = 1, blocks = 0, reach = 0;
  scratch_plan memory;

  scan_schedule(std::span<const tensor_ref<const void>> tensors, std::size_t d)
      : lines(without(tensors[0].shape, d)), length(tensors[0].shape[d].size) {
    bool dense = true;
    for (const auto& tensor : tensors) {
      lines.add(tensor.data, tensor.element_bytes, without(tensor.shape, d));
      dense = dense && tensor.shape[d].stride == 1;
    }
    if (tensors[0].shape.count() == 0) return;
    lines.sort();
    lines.merge();
    reach = sorted_nest(tensors).reach();

    constexpr int64_t shortest_for_a_block = 128, fewest_for_a_warp = 8, fewest_tiles_a_segment = 4;
    const int64_t width = pack_width(tensors);
    const bool steps_are_nearest =
        std::abs(tensors[0].shape[d].stride * tensors[0].element_bytes) < std::abs(lines.tensors[0].strides[0]);
    if (length >= shortest_for_a_block && (steps_are_nearest || lines.count() < fewest_for_a_warp)) {
      const bool packed = dense && length % width == 0 && lines.aligned(width, lines.count() == 1 ? 1 : 0);
      method = packed ? scan_method::along_packed : scan_method::along;
    }
    const bool across = method == scan_method::across;
    const int64_t tile =
        across ? int64_t{scan_warps} * steps_per_thread(static_cast<int>(tensors.size() / 2)) : scan_threads * width;
    blocks = across ? divide_up(lines.count(), 32) : lines.count();
    // Segments read the input twice, which pays only if most of the device would idle without them.
    const int64_t wanted = 4 * blocks <= blocks_to_fill_device ? 2 * blocks_to_fill_device / blocks : 1;
    segment_length = tile * std::max(fewest_tiles_a_segment, divide_up(divide_up(length, tile), wanted));
    segments = divide_up(length, segment_length);
    if (segments == 1) segment_length = length;
    // No member of a state, with its padding, is larger than this.
    const int64_t state_bytes = static_cast<int64_t>(tensors.size() / 2) * std::max<int64_t>(widest_access / width, 4);
    if (segments > 1) memory.reserve(static_cast<std::size_t>(segments * lines.count() * state_bytes));
  }

  static layout without(layout shape, std::size_t d) {
    layout rest = shape.part(0, d);
    for (const auto dimension : shape.part(d + 1, shape.rank())) rest.push_back(dimension);
    return rest;
  }
};

inline scan_schedule schedule_scan(std::span<const tensor_ref<const void>> tensors, std::size_t d) {
  if (tensors.size() % 2 != 0) fail("associative_scan needs one output per input");
  require_alike("associative_scan", tensors, tensors.size() / 2);
  if (d >= tensors[0].shape.rank()) fail("associative_scan: ", tensors[0].shape, " has no dimension ", d);
  return {tensors, d};
}

template <class Index>
void launch_schedule(const void* kernel, const void* combine, const scan_schedule& schedule,
                     std::span<const tensor_ref<const void>> tensors, std::size_t d, void* totals,
                     cudaStream_t stream) {
  auto operands = schedule.lines.to_operands<Index>();
  for (std::size_t i = 0; i < tensors.size(); ++i)
    operands[i].strides[scan_loop] = static_cast<Index>(tensors[i].shape[d].stride);
  scan_plan<Index> plan{schedule.lines.to_extents<Index>(), static_cast<Index>(schedule.length),
                        static_cast<Index>(schedule.segment_length), true, totals};
  const auto run = [&](int64_t segments) {
    launch("associative_scan", kernel, dim3(grid_size(schedule.blocks), grid_size(segments)), scan_threads, stream,
           combine, &plan, operands.data());
  };
  if (schedule.segments > 1) run(schedule.segments - 1);
  plan.finds_totals = false;
  run(schedule.segments);
}

template <class Combine, class Types, class Index>
const void* scan_kernel_for(scan_method method) {
  if (method == scan_method::along) return address_of(scan_kernel<Combine, Types, Index, scan_method::along>);
  if (method == scan_method::across) return address_of(scan_kernel<Combine, Types, Index, scan_method::across>);
  return address_of(scan_kernel<Combine, Types, Index, scan_method::along_packed>);
}

}  // namespace detail

/// `tensors` has the outputs, then the inputs. Only a scan of few, long lines needs any scratch memory.
inline std::size_t scan_scratch_bytes(std::span<const tensor_ref<const void>> tensors, std::size_t d) {
  return detail::schedule_scan(tensors, d).memory.bytes();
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
  const detail::scan_schedule schedule = detail::schedule_scan(tensors, d);
  if (schedule.blocks == 0) return;
  void* totals = schedule.segments > 1 ? schedule.memory.base("associative_scan", memory) : nullptr;
  const bool wide = detail::needs_64_bits(schedule.reach, options.index);
  const auto launch = wide ? detail::launch_schedule<std::int64_t> : detail::launch_schedule<std::int32_t>;
  launch(kernel_for(scan_variant{wide, schedule.method}), combine, schedule, tensors, d, totals, options.stream);
}

/// `combine(earlier..., later...)` must be associative and have no effects: it is also called on padding, whose
/// results are dropped. An output may be its input. For a reverse scan, `flip` the inputs and the outputs.
template <class Combine, class... T, class... In>
void associative_scan(const Combine& combine, const std::tuple<tensor_ref<T>...>& outputs,
                      const std::tuple<tensor_ref<In>...>& inputs, std::size_t d, scratch memory,
                      const launch_options& options = {}) {
  static_assert(std::is_same_v<types<T...>, types<std::remove_const_t<In>...>>, "each output has its input's type");
  const auto kernel_for = [](scan_variant variant) {
    return variant.wide ? detail::scan_kernel_for<Combine, types<T...>, std::int64_t>(variant.method)
                        : detail::scan_kernel_for<Combine, types<T...>, std::int32_t>(variant.method);
  };
  launch_scan(kernel_for, &combine, detail::untyped(outputs, inputs), d, memory, options);
}

}  // namespace hoplite::gpu
