// Shape rules for operators that sample or rearrange the pixels of images. They take their settings by name.
#pragma once

#include <hoplite/dialects/rules/convolution.hpp>

namespace hoplite::detail::inferring {

/// How many windows fit along each dimension of an image.
inline dims windows_in(reader& in, const dims& image) {
  const dims kernel = setting(in, "kernel_size", 2, {}, 1);
  const dims stride = setting(in, "stride", 2, {}, 1);
  const dims padding = setting(in, "padding", 2, {}, 0);
  const dims dilation = setting(in, "dilation", 2, {}, 1);
  dims counts;
  for (std::size_t i = 0; i < 2; ++i)
    counts.push_back(floor_div(image[i] + 2 * padding[i] - dilation[i] * (kernel[i] - 1) - 1, stride[i]) + 1);
  return counts;
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

template <std::size_t Spatial>
value_type fractional_pool(shape_call& call) {
  return impl::with_output_size(call, Spatial, false);
}

template <std::size_t Spatial>
value_type unpool(shape_call& call) {
  return impl::with_output_size(call, Spatial, Spatial == 2);
}

/// (grad_output, output_size, input_size)
inline value_type upsample_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& gradient = in.tensor(0);
  const dims sizes = in.extents(2);
  if (!in.require_rank(gradient, sizes.size(), sizes.size(), "the gradient")) return {};
  return impl::fresh(gradient, sizes, impl::suggests_channels_last(gradient));
}

/// (input, grid)
inline value_type grid_sample(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(0);
  const tensor_type& grid = in.tensor(1);
  in.require_rank(input, 4, 5, "the input");
  if (!in.require_rank(grid, input.rank(), input.rank(), "the grid")) return {};
  return impl::fresh(input,
                     impl::joined(impl::part_of(input.sizes, 0, 2), impl::part_of(grid.sizes, 1, grid.rank() - 1)));
}

/// (grad_output, input, grid). The grid's gradient is computed whatever `output_mask` says.
inline value_type grid_sample_backward(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(1);
  const tensor_type& grid = in.tensor(2);
  const dims wanted = in.sizes(in.find("output_mask"));
  if (!in.require(wanted.size() == 2, "'output_mask' needs 2 values")) return {};
  return value_type::of_tuple(
      {wanted[0] == 0 ? value_type::none() : impl::fresh(input, input.sizes), impl::fresh(grid, grid.sizes)});
}

inline value_type im2col(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require_rank(self, 3, 4, "the input")) return {};
  dims sizes = impl::part_of(self.sizes, 0, self.rank() - 2);
  sizes.back() *= element_count(impl::setting(in, "kernel_size", 2, {}, 1));
  sizes.push_back(element_count(impl::windows_in(in, impl::part_of(self.sizes, self.rank() - 2, self.rank()))));
  return in ? impl::fresh(self, sizes) : value_type();
}

inline value_type col2im(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims image = impl::setting(in, "output_size", 2, {}, 0);
  const sym window = element_count(impl::setting(in, "kernel_size", 2, {}, 1));
  if (!in.require_rank(self, 2, 3, "the input")) return {};
  dims sizes = impl::part_of(self.sizes, 0, self.rank() - 1);
  sizes.back() = floor_div(sizes.back(), window);
  return impl::fresh(self, impl::joined(sizes, image));
}

/// (self, factor), from channels to pixels or back.
inline value_type pixel_shuffle(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const sym factor = in.size(1);
  in.require(!provably_less(factor, 1), "the factor must be positive, not ", factor);
  if (!in.require_rank(self, 3, impl::any_rank, "the input")) return {};
  const bool enlarges = in.find("upscale_factor") != impl::reader::absent;
  if (!enlarges && is_empty(self) && self.device.kind == device_kind::cpu) return impl::preserved(self);
  dims sizes = self.sizes;
  sym& channels = sizes[self.rank() - 3];
  channels = enlarges ? floor_div(channels, factor * factor) : channels * factor * factor;
  for (std::size_t i = self.rank() - 2; i < self.rank(); ++i)
    sizes[i] = enlarges ? sizes[i] * factor : floor_div(sizes[i], factor);
  return impl::fresh(self, std::move(sizes), impl::suggests_channels_last(self));
}

}  // namespace hoplite::rules
