// Chooses the storages whose writes can be made pure. The rest are pinned: their writes stay, with a reason.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include <hoplite/analysis/detail/alias_analysis.hpp>
#include <hoplite/analysis/detail/exposed_storages.hpp>
#include <hoplite/analysis/detail/hidden_layouts.hpp>

namespace hoplite::detail::functionalizing {

class storage_choice {
 public:
  storage_choice(const alias_analysis& aliases, const hidden_layouts& hidden, body_id body)
      : aliases_(aliases), ir_(aliases.ir()), hidden_(hidden), body_(body), storages_(ir_.values(body).size()) {
    note_uses();
    note_writes();
    if (!aliases[body].links.empty()) pin_hidden_readers();
  }

  /// Whether the writes to this root are being made pure.
  bool is_versioned(node_id root) const {
    return of(root).writes > 0 && !of(root).is_settled && reason(root) == nullptr;
  }

  /// Null unless the root is pinned.
  const std::string* reason(node_id root) const {
    if (reasons_.empty()) return nullptr;
    const auto found = reasons_.find(written_together_.find(ir_.position(root)));
    return found == reasons_.end() ? nullptr : &found->second;
  }

  /// Pins the root, and all that one call writes with it.
  template <class... Parts>
  void pin(node_id root, const Parts&... why) {
    if (reason(root) == nullptr) reasons_[written_together_.find(ir_.position(root))] = concat(ir_.name(root), why...);
  }

  /// Re-inplacing could not undo a new version of these. Ask last, as other reasons say more.
  void pin_exposed(const exposed_storages& is_exposed) {
    for (const write_fact& write : aliases_[body_].writes) {
      const node_id root = aliases_.root(write.value);
      if (is_exposed[root] && is_versioned(root))
        pin(root, ", or a copy of its storage, may be seen by a view that reaches outside its own tensor");
    }
  }

  std::size_t pin_count() const { return reasons_.size(); }

 private:
  static constexpr std::uint32_t forever = nowhere;

  struct storage {
    std::uint32_t last_read = 0;
    std::uint32_t writes = 0;
    bool is_returned = false;
    bool is_settled = false;  ///< its one write is a copy-back already
  };

  const storage& of(node_id root) const { return storages_[ir_.position(root)]; }
  storage& of(node_id root) { return storages_[ir_.position(root)]; }

  void note_uses() {
    for (const node_id node : ir_.nodes(body_)) {
      const value_facts& facts = aliases_[node];
      const bool only_views = facts.link == link_kind::view && !facts.writes;
      for_each_value(ir_.arguments(node), [&](node_id operand) {
        if (!only_views || operand != facts.parent) of(aliases_.root(operand)).last_read = ir_.position(node);
      });
    }
    for_each_value(ir_.outputs(body_), [&](node_id output) { of(aliases_.root(output)).is_returned = true; });
  }

  void note_writes() {
    const std::vector<write_fact>& writes = aliases_[body_].writes;
    for (std::size_t i = 0; i < writes.size(); ++i) {
      const node_id root = aliases_.root(writes[i].value);
      of(root).is_settled = ++of(root).writes == 1 && aliases_[root].is_external && writes[i].value == root &&
                            has_role(ir_.op(writes[i].call), role::copy_into) &&
                            of(root).last_read == ir_.position(writes[i].call);
      if (i > 0 && writes[i - 1].call == writes[i].call) {
        written_together_.join(ir_.position(root), ir_.position(aliases_.root(writes[i - 1].value)));
      }
    }
    for (const node_id value : ir_.values(body_)) {
      if (of(value).writes > 0 && !of(value).is_settled) check_root(value);
    }
  }

  void check_root(node_id root) {
    const tensor_type* type = tensor_of(ir_.type(root));
    if (hidden_.is_lazy[root]) {
      pin(root, " may be seen through a transforming view, such as a lazy conjugate");
    } else if (aliases_[root].has_unknown_aliases) {
      pin(root,
          " is resized, is given to a call whose writes are not declared, or may be a view that repeats elements");
    } else if (hidden_.may_be_compacted[root] && (type == nullptr || !is_compact(*type))) {
      pin(root, " has gaps or an offset, which it loses if a loop makes no trip");
    } else if (aliases_[root].may_overlap_input) {
      pin(root, " may overlap another input of its graph");
    } else if (type == nullptr) {
      pin(root, " has no tensor type: run update_meta (--update-meta) first");
    } else if (repeats_elements(*type)) {
      pin(root, " has elements that share memory");
    }
  }

  std::uint32_t birth(node_id root) const {
    while (has_role(ir_.op(root), role::getitem) && ir_.arguments(root)[0].is_value())
      root = ir_.arguments(root)[0].node();
    return ir_.position(root);
  }

  std::uint32_t last_use(node_id root) const {
    return of(root).is_returned || aliases_[root].is_external ? forever : of(root).last_read;
  }

  /// The few members of a group that live longest. Three are enough, as a write excuses at most two.
  struct longest_lived {
    std::array<node_id, 3> roots{};
  };

  void admit(longest_lived& best, node_id root) const {
    for (node_id& held : best.roots) {
      if (root && (!held || last_use(root) > last_use(held))) std::swap(held, root);
    }
  }

  /// A new version of a storage is invisible through a value that only may be a view of it, so that value must be
  /// dead by the time of the write.
  void pin_hidden_readers() {
    std::vector<node_id> members;
    for (const maybe_link& link : aliases_[body_].links) {
      members.insert(members.end(), {link.alias, aliases_.root(link.source)});
    }
    const auto order = [&](node_id root) { return std::pair(birth(root), ir_.position(root)); };
    std::sort(members.begin(), members.end(), [&](node_id a, node_id b) { return order(a) < order(b); });
    members.erase(std::unique(members.begin(), members.end()), members.end());

    std::unordered_map<std::uint32_t, std::pair<longest_lived, longest_lived>> all_and_aliases;
    auto next = members.begin();
    for (const write_fact& write : aliases_[body_].writes) {
      for (; next != members.end() && birth(*next) < ir_.position(write.call); ++next) {
        auto& [all, maybe_views] = all_and_aliases[aliases_.group(body_, *next)];
        admit(all, *next);
        if (aliases_[*next].may_alias) admit(maybe_views, *next);
      }
      const auto group = all_and_aliases.find(aliases_.group(body_, write.value));
      if (group == all_and_aliases.end()) continue;
      const bool may_alias = aliases_[aliases_.root(write.value)].may_alias;
      check_write(write, may_alias ? group->second.first : group->second.second);
    }
    pin_returned_aliases();
    pin_with_aliases();
  }

  /// Where a write through a maybe-view stays, re-inplacing could not undo a new version of what it may view.
  void pin_with_aliases() {
    std::unordered_map<std::uint32_t, node_id> pinned;
    for (const write_fact& write : aliases_[body_].writes) {
      const node_id root = aliases_.root(write.value);
      if ((aliases_[root].may_alias || aliases_[root].has_unknown_aliases) && reason(root) != nullptr)
        pinned.emplace(aliases_.group(body_, root), root);
    }
    for (const write_fact& write : aliases_[body_].writes) {
      const node_id root = aliases_.root(write.value);
      const auto other = pinned.find(aliases_.group(body_, root));
      if (other != pinned.end() && !of(root).is_settled)
        pin(root, " may share memory with ", ir_.name(other->second), ", which is still written");
    }
  }

  void check_write(const write_fact& write, const longest_lived& others) {
    const node_id root = aliases_.root(write.value);
    if (of(root).is_settled) return;
    for (const node_id other : others.roots) {
      if (!other || other == root || last_use(other) < ir_.position(write.call) || copies_from(write, other)) continue;
      pin(root, " may share memory with ", ir_.name(other), ", which is still in use at ", ir_.name(write.call));
    }
  }

  /// Copying `other` over an input with its layout changes nothing if the two are one.
  bool copies_from(const write_fact& write, node_id other) const {
    if (!has_role(ir_.op(write.call), role::copy_into)) return false;
    const argument& source = ir_.arguments(write.call)[1];
    if (!source.is_value() || source.node() != other || !aliases_[write.value].is_external || hidden_.is_lazy[other])
      return false;
    const tensor_type* from = tensor_of(ir_.type(other));
    const tensor_type* to = tensor_of(ir_.type(write.value));
    return from != nullptr && to != nullptr && same_layout(*from, *to);
  }

  bool changes_dtype(node_id view) const {
    const tensor_type* type = tensor_of(ir_.type(view));
    const tensor_type* whole = tensor_of(ir_.type(aliases_.root(view)));
    return type != nullptr && whole != nullptr && type->dtype != whole->dtype;
  }

  /// An output that may be a view of a written input could not be rebuilt on that input.
  void pin_returned_aliases() {
    std::vector<bool> reaches_output(storages_.size());
    const std::vector<maybe_link>& links = aliases_[body_].links;
    for (auto link = links.rbegin(); link != links.rend(); ++link) {
      // After zero trips the top graph's outputs may be copies. A caller may go on to write a subgraph's.
      if (link->only_on_zero_trips && body_ == ir_.entry()) continue;
      if (!of(link->alias).is_returned && !reaches_output[ir_.position(link->alias)]) continue;
      const node_id source = aliases_.root(link->source);
      reaches_output[ir_.position(source)] = true;
      // Under another dtype it would view a wrapper's base that is not the storage's next version.
      const bool is_rebuilt = aliases_[source].is_external || changes_dtype(link->source);
      if (is_rebuilt && of(source).writes > 0 && !of(source).is_settled) {
        pin(source, " may share memory with ", ir_.name(link->alias), ", which is returned");
      }
    }
  }

  const alias_analysis& aliases_;
  const ir_index& ir_;
  const hidden_layouts& hidden_;
  body_id body_;
  large_vector<storage> storages_;
  disjoint_sets written_together_;
  std::unordered_map<std::uint32_t, std::string> reasons_;
};

}  // namespace hoplite::detail::functionalizing
