// Where inference falls short and the update leans on a node's annotation: whether that can still be trusted.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include <hoplite/passes/update_meta/detail/instance.hpp>

namespace hoplite::detail::updating {

/// An operator with no rule keeps its annotation while its arguments are alike in this sense.
template <class OldType, class NewType>
bool alike(argument_span old, argument_span now, OldType&& old_type, NewType&& new_type, bool offsets_too) {
  return std::equal(old.begin(), old.end(), now.begin(), now.end(), [&](const argument& a, const argument& b) {
    if (a.has_items() && b.has_items()) return alike(a.items(), b.items(), old_type, new_type, offsets_too);
    if (!a.is_value() || !b.is_value()) return a == b;
    const value_type& was = old_type(a.node());
    const value_type& is = new_type(b.node());
    if (was.is_unknown() || was == is) return true;
    return was.is_tensor() && same_form(was, is) && (!offsets_too || was.tensor().offset == is.tensor().offset);
  });
}

inline bool is_floating_tensor(const value_type& type) { return type.is_tensor() && is_floating(type.tensor().dtype); }

inline value_type with_dtype(tensor_type type, dtype element) {
  type.dtype = element;
  return type;
}

/// Floating results take the dtypes of their annotations, and are unknown without one.
inline value_type with_annotated_dtypes(const value_type& type, const value_type* annotation) {
  if (is_floating_tensor(type)) {
    return annotation != nullptr && is_floating_tensor(*annotation)
               ? with_dtype(type.tensor(), annotation->tensor().dtype)
               : value_type{};
  }
  if (!type.is_tuple()) return type;
  std::vector<value_type> items;
  for (const value_type& item : type.elements())
    items.push_back(with_annotated_dtypes(item, item_of(annotation, items.size())));
  return value_type::of_tuple(std::move(items));
}

/// Where a rule can only assume strides, the tracer saw them.
inline value_type with_traced_strides(const value_type& inferred, const tensor_type& traced) {
  if (!inferred.is_tensor() || !same_sizes(inferred.tensor(), traced)) return inferred;
  tensor_type result = inferred.tensor();
  result.strides = traced.strides;
  return result;
}

inline bool returns_one_tensor(const op_info& op) {
  return !op.returns_several() && !op.results.empty() && op.results[0].is_tensor();
}

/// Compares one node with what it was when it got its annotation, and lists it as stale in its instance.
template <class Source>
class annotation_check {
 public:
  annotation_check(const Source& source, instance& in, node_id node)
      : source_(source),
        in_(in),
        node_(node),
        op_(source.op(node)),
        given_(source.arguments(node)),
        old_(source.before(node, in.body)) {}

  bool same_operator() const { return old_.op == op_; }
  bool is_unchanged() const { return same_operator() && same_operands(); }

  /// Whether the region around the call, and not its rule, picks the floating dtypes of its results.
  bool is_recast() const {
    if (!in_.given.recast || op_ == nullptr || op_->def.rule == nullptr || op_->takes_code) return false;
    if (op_->role != role::none || op_->aliases.empty() || op_->aliases[0].kind != result_alias::fresh) return false;
    bool floating = false;
    for_each_value(given_, [&](node_id value) { floating = floating || is_floating_tensor(now(value)); });
    return floating;
  }

  void report_changed_dtypes() const {
    std::vector<const value_type*> old_types;
    for_each_value(old_.arguments, [&](node_id value) { old_types.push_back(&then(value)); });
    bool same = same_operator();
    std::size_t next = 0;
    for_each_value(given_, [&](node_id value) {
      const value_type* was = next < old_types.size() ? old_types[next++] : nullptr;
      same = same && was != nullptr &&
             (!was->is_tensor() || !now(value).is_tensor() || was->tensor().dtype == now(value).tensor().dtype);
    });
    if (!same) report("its operator or its operands' dtypes changed, and ", cause());
  }

  /// For a node that ends up with `kept`, some or all of which could not be inferred.
  void report_if_stale(const value_type& kept) const {
    if (op_ != nullptr && op_->role == role::getitem) {
      const op_info* maker = given_[0].is_value() ? source_.op(given_[0].node()) : nullptr;
      const bool makes_tensors = maker != nullptr && !maker->results.empty() && maker->results[0].is_tensor();
      if (kept.is_unknown() && makes_tensors) report("it has no annotation, and none follows from ", maker->name);
    } else if (kept.is_unknown() && op_ != nullptr && returns_one_tensor(*op_)) {
      // The first node without a type is the one to mend.
      bool operands_known = true;
      for_each_value(given_, [&](node_id value) { operands_known = operands_known && !now(value).is_unknown(); });
      if (operands_known) report("it has no annotation, and ", cause());
    } else if (!is_unchanged()) {
      report("its call or operands changed, and ", cause());
    }
  }

  void report(std::string_view fact, std::string_view why) const {
    if (!in_.stale.empty() && in_.stale.back().node == node_) return;
    in_.stale.push_back(
        {node_, concat(source_.name(node_), ": ", op_ != nullptr ? op_->name : "unknown operator", ": ", fact, why)});
  }

 private:
  const value_type& now(node_id operand) const { return in_.type(operand, source_.type(operand)); }

  const value_type& then(node_id operand) const {
    const snapshot old = source_.before(operand, in_.body);
    return old.annotated_at > old_.annotated_at ? *old.type : source_.type(operand);
  }

  bool same_operands() const {
    const auto is_view = [](result_alias alias) { return alias.kind != result_alias::fresh; };
    const auto old_type = [&](node_id value) -> const value_type& { return then(value); };
    const auto new_type = [&](node_id value) -> const value_type& { return now(value); };
    const bool takes_offsets = op_ == nullptr || std::any_of(op_->aliases.begin(), op_->aliases.end(), is_view);
    return alike(old_.arguments, given_, old_type, new_type, takes_offsets);
  }

  std::string_view cause() const {
    if (is_recast()) return "its dtype depends on the region that it runs in";
    return op_ == nullptr || op_->def.rule == nullptr ? "there is no shape rule" : "its shape rule cannot tell";
  }

  const Source& source_;
  instance& in_;
  node_id node_;
  const op_info* op_;
  argument_span given_;
  snapshot old_;
};

}  // namespace hoplite::detail::updating
