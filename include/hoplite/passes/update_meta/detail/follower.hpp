// Follows the edits of a flat graph for `meta_updater`.
#pragma once

#include <algorithm>
#include <hoplite/ir/detail/shared_inputs.hpp>
#include <hoplite/passes/update_meta/detail/plan.hpp>
#include <utility>
#include <vector>

namespace hoplite::detail::updating {

class follower {
 public:
  follower(graph& g, const op_table& ops, const update_params& params)
      : g_(&g), shared_(storage_groups(params.inputs)), source_(g, ops), initial_(start()) {}

  const update_result& initial() const { return initial_; }

  update_result update() {
    if (!is_recording(log_)) return start();
    if (log_->empty()) return {};
    update_plan plan{source_, source_.take_in(*log_)};
    return commit(plan);
  }

  use_index& uses() { return source_.uses(); }

  truth shares_storage(node_id a, node_id b) const {
    const storage x = source_.memory(a);
    const storage y = source_.memory(b);
    if (x.root == y.root && x.item == y.item) return truth::yes;
    if (!x.certain || !y.certain) return truth::maybe;
    if (!comes_from_outside(x.root) || !comes_from_outside(y.root)) return truth::no;
    if (g_->body_of(a) != graph::entry() || !g_->is_input(x.root) || !g_->is_input(y.root)) return truth::maybe;
    return declared_shared(x.root, y.root) ? truth::yes : truth::no;
  }

 private:
  using storage = typing::storage;

  update_result start() {
    source_ = {*g_, source_.ops()};
    ir_traits<graph> ir{*g_, source_.ops()};
    const ir_index index{ir, source_.ops()};
    whole_source whole{index, true};
    update_plan plan{whole, {}};
    std::size_t retyped = 0;
    for (const auto& each : plan.placements()) {
      for (const auto& [node, value] : each.typed->changed)
        retyped += value.type != index.type(node_id{node}) ? 1U : 0U;
    }
    log_ = g_->open_log();
    update_result result = commit(plan);
    result.changed = retyped;
    std::vector<bool> reached(g_->body_limit());
    for (const auto& each : plan.placements()) reached[each.target.index] = true;
    for (std::size_t i = 0; i < g_->node_limit(); ++i) {
      const node_id node{i};
      source_.avoid_symbols(g_->type(node));
      if (g_->body_of(node) && !reached[g_->body_of(node).index]) source_.touch(node);
    }
    uses().catch_up();
    return result;
  }

  template <class Plan>
  update_result commit(Plan& plan) {
    ir_traits<graph> ir{*g_, source_.ops()};
    update_result result;
    auto apply = [&](const ir_editor& editor) { result = plan.apply(editor); };
    with_editor(*g_, ir, apply);
    // Clones come first, while their originals still have the storage that they were cloned with.
    for (const auto& each : plan.placements()) {
      for (const auto& [node, copy] : each.copies) {
        const auto changed = each.typed->changed.find(node);
        source_.set_memory(
            copy,
            moved(changed != each.typed->changed.end() ? changed->second.memory : source_.memory(node_id{node}), each));
      }
    }
    for (const auto& each : plan.placements()) {
      if (each.cloned_for) continue;
      // Copies lie together. Kept in place, they would leave the memory of the plan in fragments that slow later edits.
      for (const auto& [node, value] : each.typed->changed) {
        source_.set_memory(node_id{node}, moved(value.memory, each));
      }
      source_.settle(each.target);
    }
    for (const node_id node : plan.unreached_callers()) source_.touch(node);
    log_->clear();
    return result;
  }

  static storage moved(storage place, const placement& clone) {
    if (place.root) place.root = clone.in_target(place.root);
    if (!place.items) return place;
    std::vector<storage> items;
    for (const storage& item : *place.items) items.push_back(moved(item, clone));
    place.items = std::make_shared<std::vector<storage>>(std::move(items));
    return place;
  }

  bool comes_from_outside(node_id root) const {
    return root && (source_.op(root) == nullptr || source_.op(root)->role == role::attribute);
  }

  bool declared_shared(node_id a, node_id b) const {
    const std::span<const node_id> inputs = g_->inputs(graph::entry());
    return std::any_of(shared_.begin(), shared_.end(), [&](const std::vector<std::size_t>& group) {
      const auto holds = [&](node_id input) {
        return std::any_of(group.begin(), group.end(),
                           [&](std::size_t at) { return at < inputs.size() && inputs[at] == input; });
      };
      return holds(a) && holds(b);
    });
  }

  graph* g_;
  std::vector<std::vector<std::size_t>> shared_;
  edited_source source_;
  edit_log log_;
  update_result initial_;
};

}  // namespace hoplite::detail::updating
