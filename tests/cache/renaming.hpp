// Changes to a module that keep its meaning, for tests of keys and of cache hits.
#pragma once

#include <algorithm>
#include <filesystem>
#include <hoplite/ir/detail/type_symbols.hpp>
#include <hoplite/support/digest.hpp>
#include <hoplite/text/module.hpp>
#include <map>
#include <random>

namespace hoplite::testing {

/// The stored graphs of one folder, in order of name.
inline std::vector<std::filesystem::path> corpus_files(const std::string& folder = "graphs") {
  std::vector<std::filesystem::path> files;
  for (const auto& file : std::filesystem::directory_iterator(HOPLITE_TEST_DATA "/" + folder)) {
    if (file.path().extension() == ".fx") files.push_back(file.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

inline std::vector<node_id> live_nodes(const graph& g) {
  std::vector<node_id> nodes;
  for (std::size_t i = 0; i < g.node_limit(); ++i) {
    if (g.body_of(node_id{i})) nodes.emplace_back(i);
  }
  return nodes;
}

/// Text shows no constant's values, so the corpus has no digests. This gives each constant one.
inline void add_digests(module& m) {
  for (const node_id node : live_nodes(m.graph)) {
    if (m.graph.is_input(node) || m.ops[m.graph.op(node)].role != role::attribute) continue;
    const std::string digest = to_string(digest_of(m.graph.arguments(node)[0].text()));
    if (m.graph.type(node).is_tensor()) m.graph.set_argument(node, 1, argument::string(digest));
  }
}

/// Replaces each symbol by `change(its atom)` in every type.
template <class Change>
void change_symbols(graph& g, Change change) {
  auto replace = [&](const sym& symbol) { return change(*as_atom(symbol)); };
  std::map<const value_type*, value_type> done;
  for (const node_id node : live_nodes(g)) {
    const auto [entry, is_new] = done.try_emplace(&g.type(node));
    if (is_new) {
      entry->second =
          detail::typing::map_syms(g.type(node), nullptr, [&](const sym& value, const sym* /*twin*/, auto /*place*/) {
            return detail::algebra::rebuild(value, replace);
          });
    }
    if (entry->second != g.type(node)) g.set_type(node, entry->second);
  }
}

/// Gives new names, in a random order, to all values, subgraphs, attributes and symbols, and new unkeyed strings.
inline void rename_everything(module& m, std::mt19937& random) {
  graph& g = m.graph;
  std::size_t serial = 0;
  const auto fresh = [&](std::string_view stem) { return detail::concat(stem, 1 + random() % 999, 0, ++serial); };
  std::map<std::string, std::string> renamed;
  const auto consistently = [&](const std::string& old, std::string_view stem) -> const std::string& {
    return renamed.try_emplace(detail::concat(stem, ':', old), fresh(stem)).first->second;
  };
  for (std::size_t i = 0; i < g.body_limit(); ++i) g.set_name(body_id{i}, fresh("block"));
  for (const node_id node : live_nodes(g)) {
    g.set_name(node, fresh("v"));
    if (g.is_input(node)) continue;
    const op_info& op = m.ops[g.op(node)];
    if (!op.takes_code && op.unkeyed.empty() && op.role != role::attribute) continue;
    arena scratch;
    const std::span<argument> given = map_leaves(scratch, g.arguments(node), [&](const argument& leaf) {
      if (!leaf.is(argument_kind::subgraph) || leaf.label() == nullptr) return leaf;
      return argument::of(leaf.body(), consistently(leaf.label(), "label").c_str());
    });
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!given[i].is(argument_kind::string) || !(op.unkeyed[i] || (op.role == role::attribute && i == 0))) continue;
      given[i] = argument::string(consistently(std::string(given[i].text()), "text")).spelled(given[i].spelling());
    }
    g.set_call(node, op.id, given);
  }
  change_symbols(g, [&](const sym_atom& atom) {
    const std::string& name = consistently(atom.name, atom.name.substr(0, atom.name.find_first_of("0123456789")));
    return atom.is_real ? real_symbol(name) : sym::symbol(name, atom.range);
  });
}

}  // namespace hoplite::testing
