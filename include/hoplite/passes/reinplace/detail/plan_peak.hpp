// The peak memory of a finished plan, to compare two plans of one body by. What subgraphs hold is left out.
#pragma once

#include <algorithm>
#include <vector>

#include <hoplite/passes/reinplace/detail/returned_views.hpp>

namespace hoplite::detail::reinplacing {

class plan_peak : body_view {
 public:
  explicit plan_peak(const body_state& state) : body_view(state), blocks_(ir_.values(state.body).size()) {}

  /// Of the tensors whose sizes are constants.
  algebra::wide bytes() {
    for (const node_id input : ir_.inputs(state_.body)) block_of(input).owner = input;
    for (const node_id node : state_.order.final_order()) run(node);
    ++now_;
    for_each_value(ir_.outputs(state_.body), [&](node_id output) {
      if (!is_copied_output(facts_, output)) use(output);
    });

    std::vector<algebra::wide> change(now_ + 2);
    for (block& each : copies_)
      each.last = std::min(now_, each.owner ? std::max(each.first, owner_of(each.owner).last) : each.last);
    for (const std::vector<block>* all : {&blocks_, &copies_}) {
      for (const block& each : *all) {
        change[each.first] += each.bytes;
        change[each.last + 1] -= each.bytes;
      }
    }
    algebra::wide alive = 0;
    algebra::wide peak = 0;
    for (const algebra::wide each : change) peak = std::max(peak, alive += each);
    return peak;
  }

 private:
  struct block {
    node_id owner{};  ///< the version that the memory was allocated for
    std::size_t first = 0;
    std::size_t last = 0;
    std::int64_t bytes = 0;
  };

  block& block_of(node_id value) { return blocks_[ir_.position(aliases_.root(value))]; }
  block& owner_of(node_id value) { return block_of(block_of(value).owner); }
  void use(node_id value) { owner_of(value).last = now_; }
  void use_operands(node_id call) {
    for_each_value(ir_.arguments(call), [&](node_id operand) { use(operand); });
  }

  void run(node_id node) {
    ++now_;
    use_operands(node);
    const replacements& given = state_.decided.given_to(node);
    for (const node_id each : given.copied_operands)
      copies_.push_back({{}, now_, now_, constant_bytes(facts_.layout(each))});
    for (const saved_view& each : given.saved)
      copies_.push_back({each.value, now_, now_, constant_bytes(facts_.layout(each.value))});
    for_each_moved_call(ir_, node, state_.decided.store_of(node), given, [&](node_id source) {
      block_of(source).bytes = 0;
      use_operands(source);
    });
    if (is_copied_output(facts_, node)) copies_.push_back({{}, now_, SIZE_MAX, constant_bytes(facts_.layout(node))});
    if (aliases_.root(node) != node) return;

    const candidate* maker = facts_[node].made_by ? &facts_.candidates[facts_[node].made_by] : nullptr;
    const bool is_item = has_role(ir_.op(node), role::getitem) && ir_.arguments(node)[0].is_value();
    block own{node, is_item ? block_of(ir_.arguments(node)[0].node()).first : now_, now_};
    if (maker != nullptr && state_.decided[*maker].takes_base() && block_of(maker->base).owner) {
      own.owner = block_of(maker->base).owner;
    } else if (!aliases_[node].is_external) {
      own.bytes = constant_bytes(facts_.layout(node));
    }
    block_of(node) = own;
  }

  std::vector<block> blocks_;  ///< by position
  std::vector<block> copies_;  ///< one with an `owner` lives as long as that value's memory
  std::size_t now_ = 0;
};

}  // namespace hoplite::detail::reinplacing
