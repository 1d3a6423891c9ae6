// Element-wise maps. A body takes one value per input, and returns one value or a `cuda::std::tuple` of them.
#pragma once

#include <hoplite/cuda/kernels/map.cuh>
#include <hoplite/cuda/launch/detail/loop_nest.cuh>
#include <tuple>

namespace hoplite::gpu {

/// The last two arguments of `map_kernel`: an `Index` of 64 bits, and `Packed`.
struct map_variant {
  bool wide;
  bool packed;
};

namespace detail {

inline int64_t pack_width(std::span<const tensor_ref<const void>> tensors) {
  int64_t largest = 1;
  for (const auto& tensor : tensors) largest = std::max(largest, tensor.element_bytes);
  return std::max<int64_t>(widest_access / largest, 1);
}

inline void require_alike(std::string_view who, std::span<const tensor_ref<const void>> tensors, std::size_t outputs) {
  if (outputs == 0 || outputs > tensors.size())
    fail(who, ": ", outputs, " of ", tensors.size(), " tensors cannot be the outputs");
  for (const auto& tensor : tensors) require_same_sizes(who, tensors[0].shape, tensor.shape);
  for (const auto& tensor : tensors.first(outputs)) require_writable(who, tensor.shape);
}

inline int64_t packs_per_block(std::size_t inputs, const launch_options& options) {
  if (options.map_threads < 1 || options.map_threads > 1024)
    fail("a block has 1 to 1024 threads, not ", options.map_threads);
  return int64_t{options.map_threads} * packs_per_thread(static_cast<int>(inputs));
}

template <class Index>
void launch_nest(std::string_view who, const void* kernel, const void* body, const loop_nest& nest, std::size_t outputs,
                 const launch_options& options) {
  const auto loops = nest.to_extents<Index>();
  const unsigned blocks = grid_size(divide_up(nest.count(), packs_per_block(nest.tensors.size() - outputs, options)));
  launch(who, kernel, blocks, static_cast<unsigned>(options.map_threads), options.stream, body, &loops,
         nest.to_operands<Index>().data());
}

inline loop_nest sorted_nest(std::span<const tensor_ref<const void>> tensors) {
  loop_nest nest(tensors[0].shape);
  for (const auto& tensor : tensors) nest.add(tensor.data, tensor.element_bytes, tensor.shape);
  nest.sort();
  nest.merge();
  return nest;
}

/// Whether the elements fill one stretch of memory, in some order of the dimensions.
inline bool is_dense(const layout& shape, int64_t count) {
  for (int64_t filled = 1; filled < count;) {
    const int64_t before = filled;
    for (const auto* d = shape.end(); d != shape.begin();) {
      if ((--d)->stride == filled) filled *= d->size;
    }
    if (filled == before) return false;
  }
  return true;
}

/// `words` is laid out as in `foreach_table`, and a block maps `tile` elements.
inline void launch_dense_jobs(const void* kernel, const void* body, std::span<const uint64_t> words,
                              std::size_t words_a_job, int64_t tile, const launch_options& options) {
  const auto capacity = std::min<std::size_t>(foreach_table::max_jobs, foreach_table::max_words / words_a_job);
  foreach_table table;
  table.first_block[0] = 0;
  while (!words.empty()) {
    const std::size_t count = std::min(capacity, words.size() / words_a_job);
    table.count = static_cast<int>(count);
    for (std::size_t job = 0; job < count; ++job) {
      const auto elements = static_cast<int64_t>(words[job * words_a_job]);
      table.first_block[job + 1] = grid_size(table.first_block[job] + divide_up(elements, tile));
    }
    std::copy_n(words.begin(), count * words_a_job, table.words);
    launch("foreach_map", kernel, table.first_block[count], static_cast<unsigned>(options.map_threads), options.stream,
           body, &table);
    words = words.subspan(count * words_a_job);
  }
}

template <class Body, class Outs, class Ins>
const void* map_kernel_for(map_variant variant) {
  if (variant.wide)
    return variant.packed ? address_of(map_kernel<Body, Outs, Ins, int64_t, true>)
                          : address_of(map_kernel<Body, Outs, Ins, int64_t, false>);
  return variant.packed ? address_of(map_kernel<Body, Outs, Ins, int32_t, true>)
                        : address_of(map_kernel<Body, Outs, Ins, int32_t, false>);
}

template <class Outputs, class Inputs>
auto untyped(const Outputs& outputs, const Inputs& inputs) {
  return std::apply([](const auto&... tensor) { return std::array{tensor_ref<const void>(tensor)...}; },
                    std::tuple_cat(outputs, inputs));
}

template <class List>
using element_of = std::remove_pointer_t<decltype(std::data(std::declval<List&>())->data)>;

}  // namespace detail

/// `map` for a body that is compiled at run time. `tensors` has the outputs first, `body` points to the functor's
/// bytes, and `kernel_for(map_variant)` returns that `map_kernel` as `cudaLaunchKernel` takes it.
template <class KernelFor>
void launch_map(KernelFor kernel_for, const void* body, std::span<const tensor_ref<const void>> tensors,
                std::size_t outputs, const launch_options& options = {}) {
  detail::require_alike("map", tensors, outputs);
  if (tensors[0].shape.count() == 0) return;
  detail::loop_nest nest = detail::sorted_nest(tensors);
  const auto width = detail::pack_width(tensors);
  const bool packed = nest.can_pack(width);
  if (packed) nest.pack(width);
  const bool wide = detail::needs_64_bits(nest.reach(), options.index);
  const auto launch = wide ? detail::launch_nest<std::int64_t> : detail::launch_nest<std::int32_t>;
  launch("map", kernel_for(map_variant{wide, packed}), body, nest, outputs, options);
}

/// A `tensor_ref` that is cheap to pass.
struct tensor_view {
  template <class T>
  tensor_view(const tensor_ref<T>& of) : data(of.data), element_bytes(of.element_bytes), shape(&of.shape) {}

  const void* data;
  std::int64_t element_bytes;
  const layout* shape;
};

/// `foreach_map` for a body that is compiled at run time. `each` is its `foreach_kernel`, `kernel_for` is as for
/// `launch_map`, and `tensors_of(job)` is a range of `tensor_view`, outputs first, of the same types for every job.
template <class KernelFor, class TensorsOf>
void launch_foreach(const void* each, KernelFor kernel_for, const void* body, std::size_t jobs, std::size_t outputs,
                    TensorsOf tensors_of, const launch_options& options = {}) {
  if (jobs == 0) return;
  std::size_t tensors = 0;
  std::int64_t largest = 1;
  for (const tensor_view& view : tensors_of(0)) {
    ++tensors;
    largest = std::max(largest, view.element_bytes);
  }
  if (outputs == 0 || outputs > tensors || tensors >= detail::foreach_table::max_words) {
    fail("foreach_map cannot have ", tensors, " tensors a job, with ", outputs, " outputs");
  }
  const std::int64_t tile = detail::packs_per_block(tensors - outputs, options) * (detail::widest_access / largest);

  // Check every job before the first launch, so that a bad one leaves all outputs as they were.
  std::vector<std::uint64_t> words(jobs * (tensors + 1));
  std::uint64_t* next = words.data();
  std::vector<tensor_ref<const void>> strided;
  for (std::size_t job = 0; job < jobs; ++job) {
    const auto views = tensors_of(job);
    const layout& shape = *views[0].shape;
    const std::int64_t count = shape.count();
    const auto alike = [&](const tensor_view& view) { return view.shape == &shape || *view.shape == shape; };
    if (count > 0 && detail::is_dense(shape, count) && std::all_of(views.begin(), views.end(), alike)) {
      *next++ = static_cast<std::uint64_t>(count);
      for (const tensor_view& view : views) *next++ = reinterpret_cast<std::uint64_t>(view.data);
    } else {
      for (const tensor_view& view : views) strided.emplace_back(view.data, *view.shape, view.element_bytes);
      detail::require_alike("foreach_map", std::span(strided).last(tensors), outputs);
    }
  }
  detail::launch_dense_jobs(each, body, {words.data(), next}, tensors + 1, tile, options);
  for (std::size_t first = 0; first < strided.size(); first += tensors) {
    launch_map(kernel_for, body, std::span(strided).subspan(first, tensors), outputs, options);
  }
}

/// Sets `outputs` to `body(inputs...)`, element by element. All have the same sizes. An output may be one of the
/// inputs, but must not overlap one in any other way.
template <class Body, class... Out, class... In>
void map(const Body& body, const std::tuple<tensor_ref<Out>...>& outputs, const std::tuple<tensor_ref<In>...>& inputs,
         const launch_options& options = {}) {
  static_assert(!(std::is_const_v<Out> || ...), "an output cannot be const");
  launch_map(detail::map_kernel_for<Body, types<Out...>, types<std::remove_const_t<In>...>>, &body,
             detail::untyped(outputs, inputs), sizeof...(Out), options);
}

/// One `map` per position of the lists, which are contiguous ranges of `tensor_ref` (pass them with `std::tie`). Jobs
/// whose tensors are dense and laid out alike share a launch, several hundred at a time. Jobs run in no fixed order.
template <class Body, class... Outs, class... Ins>
void foreach_map(const Body& body, const std::tuple<Outs...>& outputs, const std::tuple<Ins...>& inputs,
                 const launch_options& options = {}) {
  static_assert(!(std::is_const_v<detail::element_of<Outs>> || ...), "an output cannot be const");
  using outs = types<detail::element_of<Outs>...>;
  using ins = types<std::remove_const_t<detail::element_of<Ins>>...>;
  const std::size_t jobs = std::size(std::get<0>(outputs));
  const auto as_span = [&](const auto& list) {
    if (std::size(list) != jobs) fail("foreach_map: one list has ", jobs, " tensors and another ", std::size(list));
    return std::span(std::data(list), jobs);
  };
  const auto spans = [&](const auto&... list) { return std::make_tuple(as_span(list)...); };
  const auto lists = std::tuple_cat(std::apply(spans, outputs), std::apply(spans, inputs));
  const auto tensors_of = [&](std::size_t job) {
    return std::apply([&](const auto&... list) { return std::array{tensor_view(list[job])...}; }, lists);
  };
  launch_foreach(detail::address_of(foreach_kernel<Body, outs, ins>), detail::map_kernel_for<Body, outs, ins>, &body,
                 jobs, sizeof...(Outs), tensors_of, options);
}

}  // namespace hoplite::gpu
