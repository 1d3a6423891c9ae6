// The operators that a graph may call. Passes take this one plain table, whatever dialects filled it.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <hoplite/ops/check.hpp>
#include <hoplite/ops/op_info.hpp>
#include <hoplite/support/error.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

namespace detail {

/// The table's operators that differ from `name` at most in their overload, between `before` and `after`. Empty if
/// none.
template <class Table>
std::string list_overloads(const Table& ops, std::string_view name, std::string_view before,
                           std::string_view after = {}) {
  const auto stem = [](std::string_view whole) { return whole.substr(0, whole.find('.')); };
  std::string listed;
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const std::string_view other = ops[op_id{i}].name;
    if (stem(other) == stem(name)) listed.append(listed.empty() ? before : ", ").append(other);
  }
  return listed.append(listed.empty() ? "" : after);
}

}  // namespace detail

/// Owns its strings. Ids never change, and a copy keeps them. Adding to the table invalidates references into it.
class op_table {
 public:
  op_table() = default;

  /// From groups, or other arrays of `op_def`.
  template <std::convertible_to<std::span<const op_def>>... Groups>
  explicit op_table(const Groups&... groups) {
    std::vector<op_def> defs;
    (defs.insert(defs.end(), std::begin(groups), std::end(groups)), ...);
    add(defs);
  }

  /// Checks and adds the declarations, or fails and adds none. Their twins are among them, or in the table already.
  template <class Defs>
  requires std::convertible_to<decltype(*std::begin(std::declval<const Defs&>())), op_def>
  void add(const Defs& defs) {
    rollback unless_done{this, size()};
    make_room(std::size(defs));
    for (const auto& def : defs) append(def);
    link_from(unless_done);
  }

  op_id add(const op_def& def) {
    add(std::array{def});
    return infos_.back().id;
  }

  /// Lets a later `add` declare these namespaces' operators again, under new ids that `find` then gives. A table that
  /// grows can so keep working for programs that had declared its new operators themselves.
  HOPLITE_DECL void allow_redeclaring(std::string_view namespaces);

  /// Adds the operator, or replaces the one of that name under its old id. It is then no other's in-place, `out` or
  /// pure twin. Operators that scatter to it or restride to it are defined by it: they stay so, and must still match.
  HOPLITE_DECL op_id redefine(const op_def& def);

  /// What the operators make where a call names no dtype or device. Shape rules follow them, and cache keys hold them.
  const tensor_defaults& defaults() const { return defaults_; }
  HOPLITE_DECL void set_defaults(tensor_defaults chosen);

  std::size_t size() const { return infos_.size(); }
  const op_info& operator[](op_id id) const { return infos_[id.index]; }

  /// By a name such as `aten::add.Tensor` or `aten::mm`. An id that tests false if there is none.
  HOPLITE_DECL op_id find(std::string_view name) const;
  op_id find(role wanted) const { return by_role_[static_cast<std::size_t>(wanted)]; }

  /// As `find`, but a missing operator is an error.
  HOPLITE_DECL op_id at(std::string_view name) const;

 private:
  /// Drops the operators past the first `keep` when it goes out of scope.
  struct rollback {
    op_table* table;
    std::size_t keep;
    ~rollback() { table->truncate(keep); }
  };

  HOPLITE_DECL void make_room(std::size_t count);
  HOPLITE_DECL void append(const op_def& def);
  HOPLITE_DECL void link_from(rollback& unless_done);
  HOPLITE_DECL void truncate(std::size_t count);
  HOPLITE_DECL op_def owned(op_def def);
  HOPLITE_DECL op_info resolve(const op_def& declared, op_id id);
  HOPLITE_DECL void resolve_parameter(op_info& info, std::size_t i);
  HOPLITE_DECL static result_alias alias_of(const op_info& info, const parameter& result);

  /// Whether an operator that scatters or restrides has the parameters that go with the view's.
  HOPLITE_DECL static bool is_defined_by(const op_info& op, const op_info& view);
  HOPLITE_DECL void link_twins(op_info& info) const;

  /// Where several operators name one twin, the first is that twin's way back.
  HOPLITE_DECL void link_back(const op_info& info);

  arena strings_;
  std::vector<op_info> infos_;
  std::unordered_map<std::string_view, op_id> by_name_;
  std::unordered_map<std::string_view, op_id> fallbacks_;  ///< those that may be declared again
  std::array<op_id, detail::role_count> by_role_{};
  tensor_defaults defaults_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/ops/detail/op_table_impl.hpp>
#endif
