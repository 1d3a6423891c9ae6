// Shape rules for losses and distances.
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

inline bool reduces(reader& in) { return in.integer(in.find("reduction")) != 0; }

inline value_type loss(shape_call& call, shape_rule each) {
  const value_type losses = each(call);
  reader in(call);
  if (!losses.is_tensor() || !reduces(in)) return in ? losses : value_type();
  return with_dtype(fresh(losses.tensor(), {}), as_sum(losses.tensor().dtype));
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// `Each` gives the loss of each element, which `reduction` may turn into one number.
template <shape_rule Each>
value_type loss(shape_call& call) {
  return impl::loss(call, Each);
}

/// (self, target). Returns a loss for each row, and which classes are targets.
inline value_type margin_loss(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  const tensor_type& target = in.tensor(1);
  const bool has_rows = in.find("margin") == impl::reader::absent ? self.rank() > 1 : target.rank() > 0;
  const dims sizes = has_rows && !impl::reduces(in) ? dims{self.rank() > 1 ? self.sizes[0] : 1} : dims();
  return impl::leading(in, call, {impl::fresh(self, sizes), impl::fresh(self, target.sizes)});
}

/// (log_probs, targets, input_lengths, target_lengths). Returns the losses, and a table as wide as the longest target.
inline value_type ctc_loss(shape_call& call) {
  impl::reader in(call);
  const tensor_type& scores = in.tensor(0);
  if (!in.require_rank(scores, 3, 3, "the log-probabilities")) return {};
  sym longest;
  if (!in.is_tensor(in[3])) {
    for (const sym& length : in.sizes(3)) longest = max(longest, length);
  }
  const sym width = in.is_tensor(in[3]) ? in.size_from_data(2, 3, sym::unknown(), 1) : 2 * longest + 1;
  return impl::leading(
      in, call,
      {impl::fresh(scores, {scores.sizes[1]}), impl::fresh(scores, {scores.sizes[1], scores.sizes[0], width})});
}

/// (x1, x2): from each row of one to each row of the other.
inline value_type cdist(shape_call& call) {
  impl::reader in(call);
  const tensor_type& a = in.tensor(0);
  const tensor_type& b = in.tensor(1);
  in.require_rank(a, 2, impl::any_rank, "the first operand");
  if (!in.require_rank(b, 2, impl::any_rank, "the second operand")) return {};
  dims batch = impl::part_of(a.sizes, 0, a.rank() - 2);
  impl::broadcast(in, batch, impl::part_of(b.sizes, 0, b.rank() - 2));
  return in ? impl::fresh(a, impl::joined(batch, {a.sizes[a.rank() - 2], b.sizes[b.rank() - 2]})) : value_type();
}

/// (grad, x1, x2). The gradient of x1 has the broadcast batch.
inline value_type cdist_backward(shape_call& call) {
  impl::reader in(call);
  const value_type distances = impl::run_on(call, cdist, call.arguments.subspan(1));
  if (!distances.is_tensor()) return {};
  dims sizes = distances.tensor().sizes;
  sizes.back() = in.tensor(1).sizes.back();
  // With nothing to sum, it is zeros like x1.
  const tensor_type& first = in.tensor(1);
  if (is_empty(distances.tensor()) || is_empty(first)) return impl::preserved(first);
  return impl::fresh(first, sizes);
}

/// Between each two rows.
inline value_type pdist(shape_call& call) {
  impl::reader in(call);
  const tensor_type& self = in.tensor(0);
  if (!in.require_rank(self, 1, impl::any_rank, "the input")) return {};
  return impl::fresh(self, {floor_div(self.sizes[0] * (self.sizes[0] - 1), 2)});
}

inline value_type dist(shape_call& call) {
  impl::reader in(call);
  impl::elementwise operands(in);
  operands.add(0);
  operands.add(1);
  return in ? impl::with_dtype(impl::fresh(in.tensor(0), {}), to_real(operands.common_type())) : value_type();
}

}  // namespace hoplite::rules
