// Shape rules for matrix products.
#pragma once

#include <hoplite/dialects/rules/detail/slicing.hpp>

namespace hoplite::detail::inferring {

/// The sizes of `torch.matmul(a, b)`.
inline dims product_sizes(reader& in, const tensor_type& a, const tensor_type& b) {
  if (!in.require(a.rank() > 0 && b.rank() > 0, "a tensor of rank 0 has no matrix product")) return {};
  const std::size_t a_batch = a.rank() - std::min<std::size_t>(a.rank(), 2);
  const std::size_t b_batch = b.rank() - std::min<std::size_t>(b.rank(), 2);
  in.require(!provably_different(a.sizes.back(), b.sizes[b_batch]), "cannot multiply ", a.sizes, " by ", b.sizes);
  in.require(a.device == b.device, "the operands are on ", a.device, " and ", b.device);
  dims sizes = part_of(a.sizes, 0, a_batch);
  broadcast(in, sizes, part_of(b.sizes, 0, b_batch));
  if (a.rank() > 1) sizes.push_back(a.sizes[a_batch]);
  if (b.rank() > 1) sizes.push_back(b.sizes.back());
  return sizes;
}

/// The product of the arguments at `first` and after it, which don't broadcast. Parameter names tell their ranks.
inline tensor_type plain_product(reader& in, const op_info& op, std::size_t first) {
  const tensor_type& a = in.tensor(first);
  const tensor_type& b = in.tensor(first + 1);
  const std::string_view second = op.parameters[first + 1].name;
  const bool batched = op.name.find("bmm") != std::string_view::npos;
  const std::size_t b_rank = batched ? 3 : second == "vec" || op.name.find("dot") != std::string_view::npos ? 1 : 2;
  in.require_rank(a, second == "vec" ? 2 : b_rank, second == "vec" ? 2 : b_rank, "the first factor");
  in.require_rank(b, b_rank, b_rank, "the second factor");
  if (in && batched) in.require_same(a.sizes[0], b.sizes[0], "the batch sizes");
  return with_dtype(fresh(a, product_sizes(in, a, b)), in.dtype_or(in.find("out_dtype"), a.dtype));
}

inline void require_one_dtype(reader& in, std::size_t first) {
  const dtype a = in.tensor(first).dtype;
  const dtype b = in.tensor(first + 1).dtype;
  in.require(a == b, "the factors are ", a, " and ", b);
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// mm, bmm, mv and dot
inline value_type mm(shape_call& call) {
  impl::reader in(call);
  tensor_type result = impl::plain_product(in, call.op, 0);
  impl::require_one_dtype(in, 0);
  return in ? std::move(result) : value_type();
}

/// addmm, baddbmm and addmv
inline value_type addmm(shape_call& call) {
  impl::reader in(call);
  tensor_type result = impl::plain_product(in, call.op, 1);
  impl::require_one_dtype(in, 1);
  return impl::require_expands(in, in.tensor(0).sizes, result.sizes) ? std::move(result) : value_type();
}

inline value_type matmul(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims sizes = impl::product_sizes(in, self, in.tensor(1));
  return in ? impl::fresh(self, std::move(sizes)) : value_type();
}

/// (input, weight, bias)
inline value_type linear(shape_call& call) {
  impl::reader in(call);
  const tensor_type& input = in.tensor(0);
  tensor_type weight = in.tensor(1);
  in.require_rank(weight, 1, 2, "the weight");
  std::reverse(weight.sizes.begin(), weight.sizes.end());
  dims sizes = impl::product_sizes(in, input, weight);
  if (const tensor_type* bias = in.optional_tensor(2)) impl::require_expands(in, bias->sizes, sizes);
  return in ? impl::fresh(input, std::move(sizes)) : value_type();
}

inline value_type int_mm(shape_call& call) {
  impl::reader in(call);
  tensor_type result = impl::with_dtype(impl::plain_product(in, call.op, 0), dtype::i32);
  return in ? std::move(result) : value_type();
}

/// The factors may differ in dtype.
inline value_type scaled_mm(shape_call& call) {
  impl::reader in(call);
  tensor_type result = impl::plain_product(in, call.op, 0);
  return in ? std::move(result) : value_type();
}

inline value_type outer(shape_call& call) {
  impl::reader in(call);
  const tensor_type& a = in.tensor(0);
  const tensor_type& b = in.tensor(1);
  const dtype element = impl::promote(in, a.dtype, b.dtype);
  if (!in.require_rank(a, 1, 1, "the first factor") || !in.require_rank(b, 1, 1, "the second factor")) return {};
  return hoplite::contiguous(element, {a.sizes[0], b.sizes[0]}, a.device);
}

/// (self, batch1, batch2): the products are summed.
inline value_type addbmm(shape_call& call) {
  impl::reader in(call);
  tensor_type result = impl::plain_product(in, call.op, 1);
  if (!in) return {};
  impl::erase_axis(result, 0);
  return impl::require_expands(in, in.tensor(0).sizes, result.sizes) ? std::move(result) : value_type();
}

/// (self, vec1, vec2), computed element by element.
inline value_type addr(shape_call& call) {
  impl::reader in(call);
  tensor_type column = in.tensor(1);
  if (!in.require_rank(column, 1, 1, "the first factor") || !in.require_rank(in.tensor(2), 1, 1, "the second factor"))
    return {};
  impl::insert_axis(column, 1, 1, 1);
  const value_type self = impl::expanded(in, in.tensor(0), {column.sizes[0], in.tensor(2).sizes[0]});
  if (!in) return {};
  impl::elementwise operands(in);
  operands.add(self.tensor());
  operands.add(column);
  operands.add(2);
  return operands.finish(operands.common_type(), operands.common_type());
}

/// (i1, i2, i3, the dimensions that each lacks, sumdim)
inline value_type trilinear(shape_call& call) {
  impl::reader in(call);
  const std::size_t rank = in.tensor(0).rank() + in.sizes(3).size();
  dims all;
  for (std::size_t i = 0; i < 3; ++i) {
    dims sizes = in.tensor(i).sizes;
    const impl::axis_list lacking = in.distinct_axes(3 + i, rank);
    if (!in.require(sizes.size() + lacking.size() == rank, "the operands differ in rank")) return {};
    for (std::size_t axis = 0; axis < rank; ++axis) {
      if (impl::has_axis(lacking, axis)) impl::insert_at(sizes, axis, 1);
    }
    impl::broadcast(in, all, sizes);
  }
  const impl::axis_list summed = in.distinct_axes(6, rank);
  for (std::size_t axis = rank; axis-- > 0;) {
    if (impl::has_axis(summed, axis)) impl::erase_at(all, axis);
  }
  return in ? impl::fresh(in.tensor(0), std::move(all)) : value_type();
}

}  // namespace hoplite::rules
