// Defines what passes/update_meta.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/passes/update_meta.hpp>
#include <hoplite/passes/update_meta/detail/follower.hpp>

namespace hoplite {

HOPLITE_DECL update_result detail::updating::update_all(const ir_index& index, const ir_editor& editor) {
  whole_source source{index, false};
  return update_plan{source, {}}.apply(editor);
}

HOPLITE_DECL meta_updater::meta_updater(graph& g, const op_table& ops, const update_params& params)
    : follower_(std::make_unique<detail::updating::follower>(g, ops, params)) {}
HOPLITE_DECL meta_updater::meta_updater(meta_updater&&) noexcept = default;
HOPLITE_DECL meta_updater& meta_updater::operator=(meta_updater&&) noexcept = default;
HOPLITE_DECL meta_updater::~meta_updater() = default;

HOPLITE_DECL const update_result& meta_updater::initial() const { return follower_->initial(); }
HOPLITE_DECL update_result meta_updater::update() { return follower_->update(); }
HOPLITE_DECL use_index& meta_updater::uses() { return follower_->uses(); }
HOPLITE_DECL truth meta_updater::shares_storage(node_id a, node_id b) const { return follower_->shares_storage(a, b); }

}  // namespace hoplite
