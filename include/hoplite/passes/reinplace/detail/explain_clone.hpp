// Says which use needs one of the program's own clones.
#pragma once

#include <string>

#include <hoplite/passes/reinplace/detail/explain.hpp>

namespace hoplite::detail::reinplacing {

/// Sweeps a body once, for the uses of each version that a note may name. No node stands for an output.
class clone_explainer : body_view {
 public:
  explicit clone_explainer(const body_state& state) : body_view(state), uses_(ir_.values(state.body).size()) {
    for (const node_id node : ir_.nodes(state.body)) {
      if (!facts_.is_live[node]) continue;
      for_each_value(ir_.arguments(node), [&](node_id operand) { note_use(uses_[place_of(operand)], node); });
      for (const candidate& each : facts_.candidates_of(node)) {
        if (each.kind != candidate_kind::clone && !each.is_spare) keep_first(uses_[place_of(each.base)].update, node);
      }
    }
  }

  explanation explain(const candidate& clone) const {
    explanation said = why_apart(clone, state_.decided[clone].why_not, ir_.name(clone.base));
    said.reason = concat(ir_.name(clone.call), " clones ", ir_.name(clone.base), " because ", said.reason);
    return said;
  }

 private:
  /// Each but `last` is the first of its kind.
  struct uses {
    node_id first{};
    node_id last{};
    node_id view{};
    node_id addressing{};  ///< it asks for the layout, or counts from the storage's start
    node_id update{};
  };

  explanation why_apart(const candidate& clone, const objection& why, const std::string& base) const {
    const node_id update = why.by == objector::outputs ? node_id{} : update_of(clone.result, clone.call);
    const node_id user = update ? update : last_use(clone.result);
    const std::string use = update ? ir_.name(update) + " updates the clone" : needs(user, "the clone");
    switch (why.cause) {
      case copy_cause::layout:
        return {concat(needs(layout_user(clone), "the clone's layout"), ", which ", base, " may not have"),
                concat("give ", base, " that layout where it is made"), layout_user(clone)};
      case copy_cause::read_only: return {concat(use, ", and the caller still owns ", base), "donate that input", user};
      case copy_cause::escapes:
        return {concat(use, ", and an output must not share memory with an input or another output"),
                "remove the clone if the caller allows that", user};
      case copy_cause::self_overlap:
        return {concat(use, ", and elements of ", base, " may share memory"), "clone a tensor that is not expanded",
                user};
      case copy_cause::unknown_alias:
        return {concat(use, ", and the memory of either may be shared in ways that cannot be tracked"),
                "declare the aliasing of the operators that they pass through", user};
      case copy_cause::peak_memory:
        return {concat(use, ", and all the memory that ", base, " lies in would have to stay alive for that"),
                "turn off lower_peak", user};
      case copy_cause::declined: return {use + ", and the policy or options forbid sharing", "allow it", user};
      default: break;
    }
    // What is left is that both values are needed at once.
    if (why.by == objector::outputs)
      return {"both are outputs, which must not share memory", "return only one of them"};
    const node_id writer = why.by == objector::writes ? why.reader
                           : update                   ? node_id{}
                                                      : update_of(clone.base, clone.call);
    if (writer) {
      return {concat(ir_.name(writer), " updates ", base, ", and ", needs(last_use(clone.result), "the old value")),
              concat("finish with the old value before ", ir_.name(writer)), last_use(clone.result)};
    }
    const node_id reader = why.reader ? why.reader : last_use(clone.base);
    return {concat(use, ", and ", needs(reader, base + " as it was")),
            concat("finish with ", base, " before the clone is changed"), reader};
  }

  static void keep_first(node_id& kept, node_id node) { kept = kept ? kept : node; }

  std::size_t place_of(node_id value) const { return ir_.position(aliases_.root(value)); }

  void note_use(uses& of, node_id user) const {
    const op_info* op = ir_.op(user);
    keep_first(of.first, user);
    of.last = user;
    if (aliases_[user].link == link_kind::view) keep_first(of.view, user);
    if (op == nullptr || op->def.addresses_storage || op->role == role::view_dtype || op->role == role::stride ||
        op->role == role::storage_offset) {
      keep_first(of.addressing, user);
    }
  }

  /// The call that writes the value after `since`, or else one that computes its next version.
  node_id update_of(node_id value, node_id since) const {
    const auto writes = state_.contents.writes_after(facts_.group(state_.body, value), ir_.position(since));
    return writes.empty() ? uses_[place_of(value)].update : writes[0].fact->call;
  }

  node_id last_use(node_id value) const {
    return facts_.version(value).escapes ? node_id{} : uses_[place_of(value)].last;
  }

  /// Any use sees a layout. This is the one that depends on it most.
  node_id layout_user(const candidate& clone) const {
    const uses& of = uses_[place_of(clone.result)];
    if (of.addressing) return of.addressing;
    const bool is_output = static_cast<bool>(facts_[clone.result].escapes);
    if (is_output && same_strides(*facts_.layout(clone.result), *facts_.layout(clone.base))) return {};
    return of.view || is_output ? of.view : of.first;
  }

  std::string needs(node_id user, std::string_view what) const {
    return concat(user ? ir_.name(user) : "an output", " needs ", what);
  }

  large_vector<uses> uses_;  ///< by a root's position
};

}  // namespace hoplite::detail::reinplacing
