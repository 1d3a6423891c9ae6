// The kernels' calls as of release 0.1. Later releases must compile it unchanged. tests/cuda includes it, and runs
// them.
#pragma once

#include <hoplite/cuda/launch/copy.cuh>
#include <hoplite/cuda/launch/digest.cuh>
#include <hoplite/cuda/launch/index_accumulate.cuh>
#include <hoplite/cuda/launch/map.cuh>
#include <hoplite/cuda/launch/scan.cuh>
#include <vector>

namespace release_0_1 {

namespace gpu = hoplite::gpu;

struct sum {
  __device__ float operator()(float a, float b) const { return a + b; }
};

template <class Out, class In>
concept has_views = requires(Out out, In in, float* data, gpu::layout shape, std::span<const std::size_t> order) {
  Out(data, shape);
  In(out.slice(0, 0, 1, 1).flip(0).permute(order).broadcast(shape));
  gpu::tensor_ref<const void>(in.data, in.shape, in.element_bytes).shape == shape;
  shape.part(0, shape.rank()).same_sizes(shape) && shape.count() == shape[0].size* shape[0].stride;
  shape.push_back(gpu::layout::dimension{1, 1});
  to_string(shape);
};

template <class Out, class In>
concept has_launches = requires(Out out, In in, std::vector<Out> outs, std::vector<In> ins, gpu::index_list indices,
                                gpu::index_fault* fault, gpu::scratch memory, gpu::launch_options options,
                                std::vector<gpu::copy_job> jobs, hoplite::digest* digest) {
  gpu::copy(out, in, options.stream);
  gpu::batched_copy(jobs, options);
  gpu::slice_scatter(out, in, in, 0, 1, 1, options);
  gpu::index_put(out, indices, in, fault, options);
  gpu::index_get(out, in, indices, fault, options);
  gpu::index_accumulate_scratch_bytes(out, indices);
  gpu::index_accumulate(out, indices, in, fault, memory, options);
  gpu::scan_scratch_bytes(std::tuple{out}, std::tuple{in}, 0);
  gpu::associative_scan(sum{}, std::tuple{out}, std::tuple{in}, 0, memory, options);
  gpu::map(sum{}, std::tuple{out}, std::tuple{in, in}, options);
  gpu::foreach_map(sum{}, std::tuple{outs}, std::tuple{ins, ins}, options);
  gpu::digest_scratch_bytes(in);
  gpu::constant_digest(digest, in, memory, options);
  gpu::check(cudaSuccess, "doing");
  options.index = options.map_threads > 0 ? gpu::indexing::bits32 : gpu::indexing::bits64;
  fault->count + fault->index + fault->dimension;
  jobs[0].target.data == jobs[0].source.data;
};

template <class Tensors>
concept has_untyped_launches = requires(Tensors tensors, const void* body, const void* (*for_map)(gpu::map_variant),
                                        const void* (*for_scan)(gpu::scan_variant), Tensors (*job)(std::size_t),
                                        gpu::scratch memory, gpu::map_variant map, gpu::scan_variant scan) {
  gpu::launch_map(for_map, body, tensors, 1);
  gpu::launch_foreach(body, for_map, body, 1, 1, job);
  gpu::scan_scratch_bytes(tensors, 0);
  gpu::launch_scan(for_scan, body, tensors, 0, memory);
  map.wide == map.packed;
  scan.wide == (scan.method == gpu::scan_method{});
};

inline gpu::tensor_ref<float> transposed(float* data) {
  return gpu::tensor_ref<float>(data, gpu::layout({2, 3}, {3, 1})).permute({1, 0}).broadcast(gpu::layout{4, 3, 2});
}

static_assert(has_views<gpu::tensor_ref<float>, gpu::tensor_ref<const float>> && gpu::max_rank >= 8);
static_assert(has_launches<gpu::tensor_ref<float>, gpu::tensor_ref<const float>>);
static_assert(has_untyped_launches<std::vector<gpu::tensor_ref<const void>>>);

}  // namespace release_0_1
