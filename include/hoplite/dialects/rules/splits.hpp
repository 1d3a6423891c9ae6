// Shape rules for operators that return a list of views.
#pragma once

#include <hoplite/dialects/rules/detail/slicing.hpp>

namespace hoplite::rules {

/// (self, one length or a list of them, dim)
inline value_type split(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const dims lengths = in.extents(1);
  const std::size_t axis = in.real_axis(2, self.rank());
  if (!in) return {};
  const sym& size = self.sizes[axis];
  if (in[1].is_list() || lengths.size() != 1) {
    sym total;
    for (const sym& length : lengths) total += length;
    return in.require_same(total, size, "the sum of the parts and the size") ? impl::parts(self, axis, lengths)
                                                                             : value_type();
  }
  if (lengths[0] == 0 && !in.require_same(0, size, "the sum of the parts and the size")) return {};
  const sym count = lengths[0] == 0 ? 1 : max(floor_div(size - 1, lengths[0]) + 1, 1);
  return impl::even_parts(in, call, self, axis, lengths[0], count);
}

/// (self, chunks, dim)
inline value_type chunk(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const std::int64_t chunks = in.integer(1);
  const std::size_t axis = in.real_axis(2, self.rank());
  if (!in.require(chunks > 0, "the number of chunks must be positive")) return {};
  const sym length = floor_div(self.sizes[axis] - 1, chunks) + 1;
  const sym count = length == 0 ? sym(chunks) : floor_div(self.sizes[axis] - 1, length) + 1;
  return impl::even_parts(in, call, self, axis, length, count);
}

/// (self, a number of sections or a list of indices, dim)
inline value_type tensor_split(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  dims cuts = in.is_tensor(in[1]) ? dims{sym::unknown()} : in.sizes(1);
  const std::size_t axis = in.real_axis(2, self.rank());
  if (!in) return {};
  if (!in[1].is_list() && cuts.size() == 1) {
    in.require(!provably_less_equal(cuts[0], 0), "the number of sections must be positive");
    const auto count = static_cast<std::int64_t>(impl::result_count(in, call, in.constant(cuts[0])));
    dims lengths;
    for (std::int64_t i = 1; i <= count; ++i) lengths.push_back(floor_div(self.sizes[axis] + count - i, count));
    return in ? impl::parts(self, axis, lengths) : value_type();
  }
  cuts.push_back(interval::highest);
  std::vector<value_type> views;
  for (std::size_t i = 0; i < cuts.size(); ++i)
    views.emplace_back(impl::sliced(self, axis, i ? cuts[i - 1] : 0, cuts[i], 1));
  return value_type::of_tuple(std::move(views));
}

inline value_type unbind(shape_call& call) {
  impl::reader in(call);
  tensor_type row = in.tensor(0);
  const std::size_t axis = in.real_axis(1, row.rank());
  if (!in) return {};
  std::vector<value_type> rows(impl::result_count(in, call, row.sizes[axis]));
  const sym stride = row.strides[axis];
  impl::erase_axis(row, axis);
  for (value_type& next : rows) {
    next = row;
    row.offset += stride;
  }
  return in ? value_type::of_tuple(std::move(rows)) : value_type();
}

}  // namespace hoplite::rules
