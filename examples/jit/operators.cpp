#include "operators.hpp"

#include <map>

#include "number.hpp"

namespace jit {

using namespace hoplite;

namespace {

/// Operators that the function table has under another name.
const std::map<std::string_view, std::string_view> synonyms{{"clone", "copy"},
                                                            {"_to_copy", "copy"},
                                                            {"convert_element_type", "copy"},
                                                            {"lift_fresh_copy", "copy"},
                                                            {"fill", "copy"},
                                                            {"full", "copy"},
                                                            {"full_like", "copy"},
                                                            {"new_full", "copy"},
                                                            {"scalar_tensor", "copy"},
                                                            {"zeros", "zero"},
                                                            {"zeros_like", "zero"},
                                                            {"new_zeros", "zero"},
                                                            {"ones", "one"},
                                                            {"ones_like", "one"},
                                                            {"new_ones", "one"},
                                                            {"clamp_min", "maximum"},
                                                            {"clamp_max", "minimum"},
                                                            {"true_divide", "div"}};

const std::map<std::string_view, action> by_family{{"_local_scalar_dense", action::item},
                                                   {"item", action::item},
                                                   {"_assert_scalar", action::assertion},
                                                   {"_assert_tensor_metadata", action::nothing},
                                                   {"sym_constrain_range", action::nothing},
                                                   {"sym_constrain_range_for_size", action::nothing},
                                                   {"sum", action::sum},
                                                   {"mean", action::sum},
                                                   {"cat", action::cat},
                                                   {"_foreach_copy", action::copy_list},
                                                   {"index_put", action::index_put},
                                                   {"index", action::index},
                                                   {"index_select", action::index},
                                                   {"flip", action::flip},
                                                   {"arange", action::arange},
                                                   {"iota", action::arange},
                                                   {"cond", action::cond},
                                                   {"while_loop", action::while_loop},
                                                   {"map_impl", action::map},
                                                   {"associative_scan", action::scan},
                                                   {"foreach_map", action::foreach}};

}  // namespace

std::string_view family_of(const op_info& op) {
  const std::size_t colons = op.name.find("::");
  const std::string_view space = op.name.substr(0, colons);
  if (space != "aten" && space != "higher_order" && op.name != "prims::convert_element_type" &&
      op.name != "prims::iota")
    return {};
  const std::string_view name = op.name.substr(colons + 2, op.name.find('.') - colons - 2);
  return name.ends_with('_') ? name.substr(0, name.size() - 1) : name;
}

std::optional<std::size_t> written_position(const op_info& op) {
  if (op.written.empty()) return std::nullopt;
  return static_cast<std::size_t>(std::countr_zero(op.written.bits()));
}

std::vector<bool> reduced_dimensions(const op_info& op, argument_span arguments, std::size_t rank) {
  const std::size_t at = op.position_of("dim");
  const argument_span dims =
      at == op_info::absent || arguments[at].is_none() ? argument_span() : elements_of(arguments[at]);
  std::vector<bool> reduced(rank, dims.empty());
  for (const argument& dim : dims) {
    const auto index = static_cast<std::size_t>(dim.as_integer()) + (dim.as_integer() < 0 ? rank : 0);
    if (!dim.is_integer() || index >= std::max<std::size_t>(rank, 1)) fail(op.name, ": a dimension is out of range");
    if (rank > 0) reduced[index] = true;
  }
  return reduced;
}

std::optional<pointwise_call> as_pointwise(const graph& g, const op_table& ops, node_id node) {
  const op_info& op = ops[g.op(node)];
  const argument_span arguments = g.arguments(node);
  if (!g.type(node).is_tensor()) return std::nullopt;
  std::string_view name = family_of(op);
  if (name == "to" && g.type(arguments[0].node()).tensor().dtype != g.type(node).tensor().dtype) {
    return pointwise_call{find_function("copy"), {arguments[0]}};
  }
  if (const auto other = synonyms.find(name); other != synonyms.end()) name = other->second;
  if (find_function(name) == nullptr) return std::nullopt;

  std::vector<argument> operands;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const parameter& declared = op.parameters[i];
    if (declared.type == "str" && !arguments[i].is_none()) return std::nullopt;  // a rounding mode
    if ((declared.is_tensor() || declared.type == "Scalar") && !(declared.written && declared.keyword_only)) {
      operands.push_back(arguments[i]);
    }
  }
  if (name == "clamp" && (operands[1].is_none() || operands[2].is_none())) {
    name = operands[1].is_none() ? "minimum" : "maximum";
    operands.erase(operands.begin() + (operands[1].is_none() ? 1 : 2));
  }
  if (name == "pow" && operands[1] == argument::integer(2)) {
    name = "square";
    operands.pop_back();
  }
  // A boolean is computed as 0 or 1, whose complement is not 1 or 0.
  if (name == "bitwise_not" && g.type(node).tensor().dtype == dtype::b8) name = "logical_not";
  const function* callee = find_function(name);
  if (operands.size() < callee->arity) return std::nullopt;
  operands.erase(operands.begin(), operands.end() - static_cast<std::ptrdiff_t>(callee->arity));
  return pointwise_call{callee, std::move(operands)};
}

action action_of(const graph& g, const op_table& ops, node_id node) {
  const op_info& op = ops[g.op(node)];
  const value_type& type = g.type(node);
  if (type.is_tensor() && !is_supported(type.tensor().dtype)) refuse(g, ops, node, "its element type is not supported");
  if (op.role == role::getitem) return action::getitem;
  if (const auto found = by_family.find(family_of(op)); found != by_family.end()) return found->second;
  if (op.def.rule != nullptr) {
    if (as_pointwise(g, ops, node)) return action::pointwise;
    if (op.written.empty() && !op.has_effect && !op.def.transforms && !op.aliases.empty()) {
      if (op.aliases[0].kind != result_alias::fresh) return action::view;
      if (!op.def.scatter_of.empty()) return action::scatter;
      if (op.def.undefined) return action::empty;
      if (type.is_scalar() && (op.name.starts_with("python::") || op.shape_only[0])) return action::infer;
    }
  }
  refuse(g, ops, node,
         op.role == role::attribute ? "a graph's text does not hold the values of its constants"
                                    : "the operator is not supported");
}

void refuse(const graph& g, const op_table& ops, node_id node, std::string_view why) {
  fail(g.name(node).empty() ? "a new node" : g.name(node), " (", ops[g.op(node)].name, "): ", why);
}

}  // namespace jit
