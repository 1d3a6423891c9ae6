// Shape rules for operators that work on lists of tensors.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

inline value_type for_each_item(shape_call& call, shape_rule rule) {
  reader in(call);
  std::optional<std::size_t> length;
  for (std::size_t i = 0; i < in.count(); ++i) {
    if (!call.op.parameters[i].list) continue;
    if (!in[i].is_list()) return {};
    const std::size_t items = in[i].items().size();
    in.require(length.value_or(items) == items, "the lists have ", length.value_or(0), " and ", items, " items");
    length = items;
  }
  // The factor of addcmul and addcdiv is no operand, even if it is a tensor.
  const std::size_t factor = in.find("tensor2") == reader::absent ? reader::absent : 3;
  std::vector<value_type> results;
  small_vector<argument, 8> row(in.count());
  for (std::size_t item = 0; in && item < length.value_or(0); ++item) {
    for (std::size_t i = 0; i < in.count(); ++i) {
      if (i != factor) row[i] = call.op.parameters[i].list ? in[i].items()[item] : in[i];
    }
    results.push_back(run_on(call, rule, as_span(row)));
    if (!call.problem.empty()) call.problem = concat("item ", item, ": ", call.problem);
    if (results.back().is_unknown()) return {};
  }
  return in ? value_type::of_tuple(std::move(results)) : value_type();
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// Applies the rule for one tensor to each position of the lists.
// clang-format off
template <shape_rule Item>
value_type foreach(shape_call& call) { return impl::for_each_item(call, Item); }
// clang-format on

/// One number for each tensor.
inline value_type foreach_norm(shape_call& call) {
  impl::reader in(call);
  std::vector<value_type> results;
  for (const tensor_type* item : in.tensors(0)) {
    if (!in) return {};
    results.emplace_back(hoplite::contiguous(to_real(in.dtype_or(in.find("dtype"), item->dtype)), {}, item->device));
  }
  return in ? value_type::of_tuple(std::move(results)) : value_type();
}

/// Each result is a new list like the argument in the same position.
inline value_type fused_optimizer(shape_call& call) {
  impl::reader in(call);
  std::vector<value_type> lists;
  for (std::size_t i = 0; i < call.op.results.size(); ++i) {
    std::vector<value_type> copies;
    for (const tensor_type* item : in.tensors(i)) {
      if (in) copies.emplace_back(impl::preserved(*item));
    }
    lists.push_back(value_type::of_tuple(std::move(copies)));
  }
  return in ? value_type::of_tuple(std::move(lists)) : value_type();
}

}  // namespace hoplite::rules
