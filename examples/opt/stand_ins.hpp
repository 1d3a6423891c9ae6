// Stand-ins for all that a key ignores. The cache holds graphs under these, so an entry serves any renamed copy.
#pragma once

#include <hoplite/passes/cache_key/types.hpp>
#include <hoplite/text/module.hpp>
#include <map>
#include <string>
#include <vector>

namespace opt {

/// Points into the module, which must stay as it is.
class stand_ins {
 public:
  /// `keyed` is the module's key.
  stand_ins(const hoplite::module& source, const hoplite::cache_key_result& keyed);

  /// The module's graph, with its ids, under stand-ins for names, symbols and unkeyed arguments.
  const hoplite::graph& anonymous() const { return anonymous_; }

  // Each of these gives back the module's own for a stand-in, and leaves anything else alone.

  std::string own_text(std::string_view text) const;
  /// The result may point into `leaf` or the module.
  hoplite::argument own_leaf(const hoplite::argument& leaf) const;
  /// A symbol that a pass has made up is renumbered to follow the module's own.
  hoplite::sym own_symbol(std::string_view name, hoplite::interval range, bool is_real) const;

 private:
  std::string stand_in_for(const hoplite::argument& original, char initial = 's');
  std::string stand_in_for(std::string_view name) { return stand_in_for(hoplite::argument::string(name)); }
  /// What the stand-in at the start of `text` stands for, or null. It is then taken off `text`.
  const hoplite::argument* take_stand_in(std::string_view& text) const;
  const hoplite::argument* original_of(std::string_view text) const;

  void replace_symbols(const std::vector<hoplite::sym>& symbols);
  hoplite::argument_span replaced_call(const hoplite::op_info& op, hoplite::argument_span arguments);

  const hoplite::op_table& ops_;
  /// In every stand-in. It comes from the graph's key, so no text of the graph's own holds it.
  std::string marker_;
  std::vector<hoplite::argument> originals_;
  std::map<std::string_view, std::string_view> attributes_;
  std::uint64_t own_first_new_symbol_ = 0;
  std::uint64_t anonymous_first_new_symbol_ = 0;
  hoplite::arena storage_;
  hoplite::graph anonymous_;
};

}  // namespace opt
