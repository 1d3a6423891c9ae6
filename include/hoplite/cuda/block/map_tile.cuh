// One block's share of an element-wise map.
#pragma once

#include <hoplite/cuda/block/indexing.cuh>

namespace hoplite::gpu::detail {

struct pass_through {
  template <class T>
  __device__ T operator()(T value) const {
    return value;
  }
};

template <class Outs, class Ins, class = cstd::make_integer_sequence<int, Outs::size>,
          class = cstd::make_integer_sequence<int, Ins::size>>
struct map_tile;

/// Tensors are numbered with the outputs first.
template <class... Out, class... In, int... O, int... I>
struct map_tile<types<Out...>, types<In...>, cstd::integer_sequence<int, O...>, cstd::integer_sequence<int, I...>> {
  static constexpr int outputs = sizeof...(Out);
  static constexpr int tensors = outputs + sizeof...(In);
  static constexpr int packs = packs_per_thread(sizeof...(In));
  static constexpr int full_width = pack_width(types<Out..., In...>{});

  /// Maps the packs from `first` on, up to `packs` a thread and none from `end` on. `base(i)` is tensor `i`'s address
  /// and `locate(position)` gives every tensor's offset, in packs. An output may be one of the inputs.
  template <int Width, class Body, class Position, class Base, class Locate>
  __device__ static void run(const Body& body, Position first, Position end, Base base, Locate locate) {
    decltype(locate(first)) offsets[packs];
    cstd::tuple<pack<In, Width>...> in[packs];
    first += threadIdx.x;
#pragma unroll
    for (int k = 0; k < packs; ++k) {
      if (first + k * blockDim.x >= end) break;
      offsets[k] = locate(first + k * blockDim.x);
      ((cstd::get<I>(in[k]) =
            pack<In, Width>::load(static_cast<const pack<In, Width>*>(base(outputs + I)) + offsets[k].at[outputs + I])),
       ...);
    }
#pragma unroll
    for (int k = 0; k < packs; ++k) {
      if (first + k * blockDim.x >= end) break;
      cstd::tuple<pack<Out, Width>...> out;
#pragma unroll
      for (int lane = 0; lane < Width; ++lane) {
        const auto results = as_tuple(body(widen(cstd::get<I>(in[k]).at[lane])...));
        static_assert(cstd::tuple_size_v<decltype(results)> == outputs, "the body must return one value per output");
        ((cstd::get<O>(out).at[lane] = narrow<Out>(cstd::get<O>(results))), ...);
      }
      (cstd::get<O>(out).store(static_cast<pack<Out, Width>*>(base(O)) + offsets[k].at[O]), ...);
    }
  }

  template <class Base>
  __device__ static bool aligned(Base base) {
    const auto fits = [&](int i, uint64_t bytes) {
      return reinterpret_cast<uint64_t>(base(i)) % (bytes * full_width) == 0;
    };
    return (fits(O, sizeof(Out)) && ...) && (fits(outputs + I, sizeof(In)) && ...);
  }
};

}  // namespace hoplite::gpu::detail
