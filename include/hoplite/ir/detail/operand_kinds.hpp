// Which kinds of argument a parameter takes. The builder and the reader of text refuse the same ones.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <hoplite/ir/graph.hpp>

namespace hoplite::detail {

/// What a parameter's type admits. Beyond this, only a shape rule knows.
enum class admits : std::uint8_t { anything, tensor, number, string, subgraph, op };

inline admits admitted_by(const parameter& one) {
  if (one.type == "Tensor") return admits::tensor;
  if (one.type == "Graph") return admits::subgraph;
  if (one.type == "Op") return admits::op;
  if (one.type == "str") return admits::string;
  return lists_name("int, SymInt, float, SymFloat, bool, SymBool, Scalar", one.type) ? admits::number
                                                                                     : admits::anything;
}

/// As in PyTorch, a number or None may stand for a tensor that is only read.
inline bool item_fits(const parameter& one, admits wanted, const argument& item, const graph& g) {
  switch (item.kind()) {
    case argument_kind::none:
      return one.optional || (wanted == admits::tensor ? !one.written : wanted == admits::number && one.list);
    case argument_kind::base_view: return wanted == admits::tensor;
    case argument_kind::value: return wanted < admits::subgraph && !(one.written && g.type(item.node()).is_scalar());
    case argument_kind::integer:
    case argument_kind::real:
    case argument_kind::boolean:
    case argument_kind::named: return wanted == admits::number || (wanted == admits::tensor && !one.written);
    // PyTorch's schemas spell some dtypes, devices and layouts as `int`.
    case argument_kind::dtype:
    case argument_kind::device: return wanted == admits::number;
    case argument_kind::string: return wanted == admits::string;
    case argument_kind::subgraph: return wanted == admits::subgraph;
    case argument_kind::op: return wanted == admits::op;
    default: return one.list && wanted == admits::number && item.is_list();
  }
}

/// `wanted` is `admitted_by(one)`.
inline bool fits(const parameter& one, admits wanted, const argument& value, const graph& g) {
  if (wanted == admits::anything) return true;
  const auto fitting = [&](const argument& item) { return item_fits(one, wanted, item, g); };
  if (value.is_list())
    return (one.list || one.rest) && std::all_of(value.items().begin(), value.items().end(), fitting);
  const bool needs_list = one.list && wanted == admits::tensor && value.is_value() && g.type(value.node()).is_tensor();
  return !needs_list && fitting(value);
}

inline std::string misfit(const op_info& op, const parameter& one) {
  return concat('\'', one.name, "' of ", op.name, " must be ",
                one.type == "Graph" ? "a subgraph" : concat("of type ", one.type, one.list ? "[]" : ""));
}

}  // namespace hoplite::detail
