// Stand-ins for all that a key ignores. The cache holds graphs under these, so an entry serves any renamed copy.
#pragma once

#include <hoplite/ir/detail/type_symbols.hpp>
#include <hoplite/ir/graph.hpp>
#include <hoplite/passes/cache_key/detail/call_walk.hpp>
#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/support/whole_number.hpp>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace hoplite::detail::caching {

/// Points into the caller's graph, which must stay as it is.
class stand_ins {
 public:
  /// `keyed` is the graph's key.
  stand_ins(const graph& own, const op_table& ops, const cache_key_result& keyed)
      : ops_(ops), marker_('x' + to_string(keyed.key.value_or(digest{})).substr(16)), anonymous_(own) {
    replace_symbols(keyed.symbols);
    for (std::size_t i = 0; i < own.body_limit(); ++i)
      anonymous_.set_name(body_id{i}, stand_in_for(own.name(body_id{i})));
    for (std::size_t i = 0; i < own.node_limit(); ++i) {
      const node_id node{i};
      anonymous_.set_name(node, stand_in_for(own.name(node)));
      // Also where there is none, so that a copy with other lines has the same form.
      anonymous_.set_source_line(node, stand_in_for(own.source_line(node)));
      if (!own.body_of(node) || own.is_input(node)) continue;
      const op_info& op = ops_[own.op(node)];
      if (keying::has_special_parameters(op)) anonymous_.set_call(node, op.id, replaced_call(op, own.arguments(node)));
    }
  }

  /// The caller's graph, with its ids, under stand-ins for names, source lines, symbols and unkeyed arguments.
  const graph& anonymous() const { return anonymous_; }

  // Each of these gives back the caller's own for a stand-in, and leaves anything else alone.

  std::string own_text(std::string_view text) const {
    std::string own;
    while (!text.empty()) {
      if (const argument* const original = take_stand_in(text)) {
        own += original->has_text() ? original->text() : "...";
      } else {
        own += text.front();
        text.remove_prefix(1);
      }
    }
    return own;
  }

  /// The result may point into `leaf` or the caller's graph.
  argument own_leaf(const argument& leaf) const {
    if (leaf.is(argument_kind::subgraph) && leaf.label() != nullptr) {
      const argument* const label = original_of(leaf.label());
      if (label == nullptr || !label->has_text()) return leaf;
      // The graph's strings all end in a zero byte.
      return argument::of(leaf.body(), label->text().empty() ? nullptr : label->text().data());
    }
    const argument* const original = leaf.has_text() ? original_of(leaf.text()) : nullptr;
    return original != nullptr ? *original : leaf;
  }

  /// A symbol that a pass has made up is renumbered to follow the caller's own.
  sym own_symbol(std::string_view name, interval range, bool is_real) const {
    const std::optional<std::uint64_t> made_up = unbacked_number(name);
    const std::string own =
        made_up ? concat('u', *made_up - anonymous_first_new_symbol_ + own_first_new_symbol_) : own_text(name);
    return is_real ? real_symbol(own) : sym::symbol(own, range);
  }

 private:
  /// The number in a name such as `u12`.
  static std::optional<std::uint64_t> unbacked_number(std::string_view name) {
    return typing::is_unbacked(name) ? whole_number<std::uint64_t>(name.substr(1)) : std::nullopt;
  }

  static std::uint64_t first_new_symbol(const std::vector<sym>& symbols) {
    typing::symbol_source source;
    for (const sym& symbol : symbols) source.avoid(value_type::of_scalar(symbol));
    return unbacked_number(source.take()).value_or(0);
  }

  std::string stand_in_for(const argument& original, char initial = 's') {
    originals_.push_back(original);
    return concat(initial, marker_, originals_.size() - 1, '_');
  }
  std::string stand_in_for(std::string_view name) { return stand_in_for(argument::string(name)); }

  void replace_symbols(const std::vector<sym>& symbols) {
    std::map<std::string_view, std::string> names;
    std::vector<sym> replaced;
    const auto stand_in = [&](const sym& symbol) {
      const sym_atom& atom = *as_atom(symbol);
      const auto found = names.find(atom.name);
      if (found == names.end()) return symbol;
      return atom.is_real ? real_symbol(found->second) : sym::symbol(found->second, atom.range);
    };
    for (const sym& symbol : symbols) {
      const std::string_view name = storage_.copy(std::string_view(as_atom(symbol)->name));
      // Passes tell by a name's first letter whether it depends on data.
      names.emplace(name, stand_in_for(argument::string(name), typing::is_unbacked(name) ? 'u' : 's'));
      replaced.push_back(stand_in(symbol));
    }
    own_first_new_symbol_ = first_new_symbol(symbols);
    anonymous_first_new_symbol_ = first_new_symbol(replaced);

    std::unordered_map<const value_type*, value_type> done;
    for (std::size_t i = 0; i < anonymous_.node_limit() && !symbols.empty(); ++i) {
      const value_type& type = anonymous_.type(node_id{i});
      const auto [entry, is_new] = done.try_emplace(&type);
      if (is_new) {
        entry->second = typing::map_syms(type, nullptr, [&](const sym& value, const sym* /*twin*/, typing::sym_place) {
          return algebra::rebuild(value, stand_in);
        });
      }
      anonymous_.set_type(node_id{i}, entry->second);
    }
  }

  argument_span replaced_call(const op_info& op, argument_span arguments) {
    const auto kept = [&](const std::string& text) { return storage_.copy(std::string_view(text)); };
    const keying::wrapped_call inner = keying::wrapped_by(ops_, op, arguments);
    const std::span<argument> replaced = storage_.copy(arguments);
    for (std::size_t i = 0; i < std::min(replaced.size(), op.parameters.size()); ++i) {
      const argument& given = arguments[i];
      if (i == inner.position) {
        replaced[i] = given.with_items(replaced_call(*inner.op, given.items()));
      } else if (op.role == role::attribute && i == 0 && given.has_text()) {
        const auto [entry, is_new] = attributes_.try_emplace(given.text());
        if (is_new) entry->second = kept(stand_in_for(given));
        replaced[i] = argument::string(entry->second).spelled(given.spelling());
      } else {
        const bool unkeyed = keying::is_unkeyed(op, i, given);
        replaced[i] = map_leaves(storage_, {&given, 1}, [&](const argument& leaf) {
          if (leaf.is(argument_kind::subgraph)) {
            return argument::of(leaf.body(), kept(stand_in_for(leaf.label() != nullptr ? leaf.label() : "")).data());
          }
          return unkeyed && !leaf.is_none() ? argument::string(kept(stand_in_for(leaf))) : leaf;
        })[0];
      }
    }
    return replaced;
  }

  /// What the stand-in at the start of `text` stands for, or null. It is then taken off `text`.
  const argument* take_stand_in(std::string_view& text) const {
    if (text.empty() || !text.substr(1).starts_with(marker_)) return nullptr;
    const std::size_t first = 1 + marker_.size();
    const std::size_t end = text.find('_', first);
    const auto position = whole_number<std::size_t>(text.substr(first, end - first));
    if (end == std::string_view::npos || !position || *position >= originals_.size()) return nullptr;
    text.remove_prefix(end + 1);
    return &originals_[*position];
  }

  const argument* original_of(std::string_view text) const {
    const argument* const original = take_stand_in(text);
    return text.empty() ? original : nullptr;
  }

  const op_table& ops_;
  /// In every stand-in. It comes from the graph's key, so no text of the graph's own holds it.
  std::string marker_;
  std::vector<argument> originals_;
  std::map<std::string_view, std::string_view> attributes_;
  std::uint64_t own_first_new_symbol_ = 0;
  std::uint64_t anonymous_first_new_symbol_ = 0;
  arena storage_;
  graph anonymous_;
};

}  // namespace hoplite::detail::caching
