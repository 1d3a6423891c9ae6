// Matches positional and keyword operands to a schema's parameters, as Python would.
#pragma once

#include <span>
#include <vector>

#include <hoplite/ir/operand.hpp>
#include <hoplite/ops/op_info.hpp>
#include <hoplite/support/error.hpp>

namespace hoplite::detail {

/// One argument for each parameter, defaults filled in. The result points into `storage` and the operands.
inline std::span<argument> bind_operands(const op_info& op, std::span<const operand> operands, arena& storage) {
  const std::span<argument> bound = storage.copy(argument_span(op.defaults));
  parameter_set given;
  std::vector<argument> rest;
  std::vector<argument> other_keywords;
  const bool takes_other_keywords = !op.parameters.empty() && op.parameters.back().other_keywords;
  std::size_t next = 0;
  for (const operand& each : operands) {
    const argument value = each.lowered(storage);
    std::size_t at = op.position_of(each.keyword());
    if (each.keyword().empty()) {
      if (next == bound.size() || op.parameters[next].keyword_only) {
        fail(op.name, " takes ", next, " positional arguments, but the call gives more");
      }
      if (op.parameters[next].rest) {
        rest.push_back(value);
        continue;
      }
      at = next++;
    } else if (at == op_info::absent || op.parameters[at].rest || op.parameters[at].other_keywords) {
      if (!takes_other_keywords) fail(op.name, " has no parameter '", each.keyword(), "'");
      const argument key = argument::string(each.keyword());
      for (std::size_t i = 0; i < other_keywords.size(); i += 2) {
        if (other_keywords[i] == key) fail(op.name, " is given '", each.keyword(), "' twice");
      }
      other_keywords.insert(other_keywords.end(), {key, value});
      continue;
    }
    if (given[at]) fail(op.name, " is given '", op.parameters[at].name, "' twice");
    given.add(at);
    bound[at] = value.spelled(each.keyword().empty() ? spelling::positional : spelling::keyword);
  }
  if (!rest.empty()) bound[next] = argument::list(storage.copy(argument_span(rest)));
  if (!other_keywords.empty()) {
    bound.back() =
        argument::sequence(argument_kind::dict, storage.copy(argument_span(other_keywords))).spelled(spelling::keyword);
  }
  for (std::size_t i = 0; i < bound.size(); ++i) {
    const parameter& wanted = op.parameters[i];
    const bool has_default = op.defaults[i].spelling() == spelling::omitted;
    if (!given[i] && !has_default) fail(op.name, " lacks the argument '", wanted.name, "'");
  }
  return bound;
}

}  // namespace hoplite::detail
