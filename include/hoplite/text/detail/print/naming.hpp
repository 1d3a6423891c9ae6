// Chooses the names in one body's text. They depend on program order and on the names given, never on ids.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hoplite/text/detail/name_table.hpp>
#include <hoplite/text/detail/python.hpp>
#include <hoplite/text/module.hpp>

namespace hoplite::detail::text {

/// Hands out Python names, each once.
class name_space {
 public:
  void clear() { taken_.clear(); }
  [[gnu::always_inline]] void prefetch(std::string_view name) const { taken_.prefetch(name); }

  /// The name must outlive this object.
  bool claim(std::string_view name) { return is_identifier(name) && !is_global(name) && taken_.insert(name, 0).second; }

  /// `wanted` made a Python name, with the first free suffix `_1`, `_2`, ... if it needs one.
  std::string_view fresh(std::string_view wanted, arena& storage) {
    std::string stem(wanted.empty() || is_digit(wanted[0]) ? "_" : "");
    for (const char letter : wanted) stem += in_word(letter) && byte_of(letter) < 0x80 ? letter : '_';
    const std::uint32_t* used = taken_.find(stem);
    std::uint32_t suffix = used != nullptr ? *used : 0;
    if (used == nullptr) {
      const std::string_view kept = storage.copy(std::string_view(stem));
      taken_.insert(kept, 0);
      if (is_identifier(kept) && !is_global(kept) && !is_builtin(kept)) return kept;
    }
    std::string name;
    do {
      append_integer(name.assign(stem).append(1, '_'), ++suffix);
    } while (taken_.find(name) != nullptr);
    *taken_.find(stem) = suffix;
    const std::string_view kept = storage.copy(std::string_view(name));
    taken_.insert(kept, 0);
    return kept;
  }

 private:
  /// What graph text itself refers to.
  static bool is_global(std::string_view name) {
    return !is_digit(name.back()) &&
           lists_name("self, torch, math, operator, device, inf, nan, getattr, abs, round, forward, Ellipsis", name);
  }

  /// PyTorch gives no node these names.
  static bool is_builtin(std::string_view name) {
    return lists_name("slice, sum, max, min, pow, all, any, print", name);
  }

  name_table<std::uint32_t> taken_;  ///< with the last suffix that was put on the name
};

/// The first to have a name keeps it. New names avoid all given ones, also those of later nodes.
class body_names {
 public:
  struct callee {
    body_id body;
    std::string_view name;
  };

  explicit body_names(const module& m) : module_(m), nodes_(m.graph.node_limit()) {}

  /// `global` is a name that the body's text uses, and so no value may have.
  void choose(body_id body, std::string_view global = {}) {
    const graph& g = module_.graph;
    values_.clear();
    members_.clear();
    labels_.clear();
    label_order_.clear();
    callees_.clear();
    unnamed_.clear();
    if (!global.empty()) values_.claim(global);
    for (const node_id input : g.inputs(body)) claim(input);
    for (const node_id node : g.nodes(body)) {
      const op_info& op = module_.ops[g.op(node)];
      if (g.next(node)) values_.prefetch(g.name(g.next(node)));
      if (op.role == role::attribute) claim_member(g.arguments(node)[0].text());
      for_each_leaf(g.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph)) claim_label(leaf);
      });
      claim(node);
    }
    name_subgraphs();
    for (const node_id node : unnamed_) nodes_[node.index] = values_.fresh(stem_of(node), storage_);
  }

  std::string_view of(node_id node) const { return nodes_[node.index]; }

  /// The variable through which a call refers to its subgraph.
  struct label {
    std::string_view name;
    std::size_t callee = 0;
    std::size_t uses = 0;
    bool printed = false;
  };
  label& label_of(const argument& subgraph) { return labels_.at(key_of(subgraph)); }

  /// The subgraphs that the body calls, by first use, with their classes' names.
  const std::vector<callee>& callees() const { return callees_; }

  /// Names for these subgraphs as classes of the chosen body, by body. They include all that it calls.
  std::vector<std::string_view> name_members(const std::vector<body_id>& bodies) {
    const graph& g = module_.graph;
    std::vector<std::string_view> names(g.body_limit());
    for (const callee& each : callees_) names[each.body.index] = each.name;
    for (const body_id body : bodies) {
      if (names[body.index].empty() && members_.claim(g.name(body))) names[body.index] = g.name(body);
    }
    for (const body_id body : bodies) {
      if (names[body.index].empty()) names[body.index] = fresh_member(body);
    }
    return names;
  }

 private:
  using label_key = std::pair<body_id, std::string_view>;

  static label_key key_of(const argument& subgraph) {
    return {subgraph.body(), subgraph.label() != nullptr ? subgraph.label() : ""};
  }

  void claim(node_id node) {
    if (!values_.claim(nodes_[node.index] = module_.graph.name(node))) unnamed_.push_back(node);
  }

  void claim_member(std::string_view path) { members_.claim(cut(path, '.')); }

  void claim_label(const argument& subgraph) {
    const auto [entry, is_new] = labels_.try_emplace(key_of(subgraph));
    ++entry->second.uses;
    if (!is_new) return;
    if (values_.claim(entry->first.second)) entry->second.name = entry->first.second;
    label_order_.push_back(&*entry);
  }

  std::string_view fresh_member(body_id body) {
    const std::string_view given = module_.graph.name(body);
    return members_.fresh(given.empty() ? "subgraph" : given, storage_);
  }

  void name_subgraphs() {
    std::unordered_map<std::uint32_t, std::size_t> positions;
    for (auto* entry : label_order_) {
      const body_id body = entry->first.first;
      const auto [position, is_new] = positions.try_emplace(body.index, callees_.size());
      const std::string_view given = module_.graph.name(body);
      if (is_new) callees_.push_back({body, members_.claim(given) ? given : std::string_view{}});
      entry->second.callee = position->second;
    }
    for (callee& each : callees_) {
      if (each.name.empty()) each.name = fresh_member(each.body);
    }
    for (auto* entry : label_order_) {
      label& each = entry->second;
      if (each.name.empty()) each.name = values_.fresh(callees_[each.callee].name, storage_);
    }
  }

  std::string_view stem_of(node_id node) const {
    const graph& g = module_.graph;
    if (!g.name(node).empty()) return g.name(node);
    if (g.is_input(node)) return "arg";
    const op_info& op = module_.ops[g.op(node)];
    if (op.role == role::attribute) return g.arguments(node)[0].text();
    std::string_view name = op.name.substr(op.name.find("::") + 2);
    return cut(name, '.');
  }

  const module& module_;
  arena storage_;
  std::vector<std::string_view> nodes_;
  std::vector<node_id> unnamed_;
  name_space values_;
  name_space members_;
  std::map<label_key, label> labels_;
  std::vector<std::pair<const label_key, label>*> label_order_;
  std::vector<callee> callees_;
};

}  // namespace hoplite::detail::text
