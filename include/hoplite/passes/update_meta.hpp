// Brings each value's dtype, sizes, strides, offset and storage up to date, through every subgraph.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/ir/use_index.hpp>
#include <hoplite/passes/detail/ir_editor.hpp>
#include <hoplite/passes/update_meta/types.hpp>
#include <hoplite/support/linkage.hpp>
#include <memory>

namespace hoplite {

namespace detail::updating {
class follower;
HOPLITE_DECL update_result update_all(const ir_index& index, const ir_editor& editor);
}  // namespace detail::updating

/// Fills in missing annotations and corrects stale ones, taking the top graph's inputs as given. A subgraph whose
/// callers disagree is cloned. On an error the graph is unchanged.
template <class G>
update_result update_meta(G& g, const op_table& ops) {
  return detail::rewrite<update_result>(g, ops, detail::updating::update_all);
}

/// Keeps a flat graph's metadata true from edit to edit, at the cost of what each edit changes. It sees every edit,
/// whether made through it, the graph, a builder or a pass. The graph and the table must outlive it and stay in place.
class meta_updater {
 public:
  /// Starts with one `update_meta` of the whole graph.
  HOPLITE_DECL meta_updater(graph& g, const op_table& ops, const update_params& params = {});
  HOPLITE_DECL meta_updater(meta_updater&&) noexcept;
  HOPLITE_DECL meta_updater& operator=(meta_updater&&) noexcept;
  HOPLITE_DECL ~meta_updater();

  /// What that first update did.
  HOPLITE_DECL const update_result& initial() const;

  /// Recomputes what the edits since the last update have touched. On an error the graph is unchanged and the edits
  /// stay pending, so mend the graph and update again.
  HOPLITE_DECL update_result update();

  /// Follows the same edits, and is always up to date.
  HOPLITE_DECL use_index& uses();
  void replace_all_uses(node_id old, node_id replacement) { uses().replace_all_uses(old, replacement); }

  /// Whether two tensors of one body lie in the same storage, as of the last update.
  HOPLITE_DECL truth shares_storage(node_id a, node_id b) const;

 private:
  std::unique_ptr<detail::updating::follower> follower_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/passes/update_meta/detail/update_meta_impl.hpp>
#endif
