// Defines what ir/builder.hpp only declares: see support/linkage.hpp.
#pragma once

#include <hoplite/ir/builder.hpp>
#include <hoplite/ir/detail/operand_kinds.hpp>
#include <hoplite/ir/detail/staged_call.hpp>

namespace hoplite {

HOPLITE_DECL node_id builder::apply(op_id id, std::span<const operand> operands, const value_type& given) {
  const op_info& op = info(id);
  arena scratch;
  const argument_span arguments = detail::bind_operands(op, operands, scratch);
  require_visible(op.name, arguments, before_);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const parameter& one = op.parameters[i];
    const bool is_given = arguments[i].spelling() != spelling::omitted && !one.other_keywords;
    if (is_given && !detail::fits(one, detail::admitted_by(one), arguments[i], *g_)) fail(detail::misfit(op, one));
  }
  if (op.role == role::getitem && arguments[0].is_value() && g_->type(arguments[0].node()).is_tensor())
    fail(op.name, ": a tensor has no items; use a view, such as aten::select.int");
  const detail::typing::view_checker views(*g_, *ops_, op, arguments);
  views.require_decodable();
  detail::typing::staged_call staged(*g_, *ops_, *memory_);
  const value_type type = staged.infer(node_id{g_->node_limit()}, op, arguments, &given);
  if (type.is_unknown() && op.results.size() == 1 && op.results[0].is_tensor() && !op.results[0].list) {
    fail(op.name, ": its result cannot be inferred; give the type with call_as");
  }
  if (given.is_tensor() && !detail::typing::same_form(given, type)) fail(op.name, " gives ", type, ", not ", given);
  detail::typing::require_sound(op.name, type);
  views.require_inside(type);
  staged.commit(*g_);
  return g_->insert(body_, before_, id, arguments, type);
}

}  // namespace hoplite
