// What a shape rule is given, and how it answers.
#pragma once

#include <string>

#include <hoplite/ops/op_info.hpp>
#include <hoplite/shape/type.hpp>
#include <hoplite/support/error.hpp>
#include <hoplite/support/function_ref.hpp>
#include <hoplite/support/truth.hpp>

namespace hoplite {

/// A rule returns the call's type, with its storage offset: a tuple for several results, `value_type::none()` for none.
/// If it cannot tell, it returns an unknown type; if the arguments don't fit each other, it returns `refuse(...)`.
struct shape_call {
  const op_info& op;
  argument_span arguments;
  function_ref<const value_type&(node_id)> type_of;
  /// The call's type so far, if any. A size that depends on data keeps the symbol that it has here.
  const value_type* previous = nullptr;
  /// If set, makes up the symbol for such a size when `previous` has none.
  function_ref<sym(interval)> new_symbol{};

  /// The rule of a `may_alias` operator says here whether this call's result is a view.
  truth is_view = truth::maybe;
  std::string problem{};

  tensor_defaults defaults = op.table_defaults;
  /// If set, tells whether a tensor is a lazy conjugate or negation, which most operators first replace by a copy.
  function_ref<truth(node_id)> is_lazy{};
  /// If set, hears what a rule takes for granted where the symbols leave a result's strides open.
  function_ref<void(std::string_view)> on_assumption{};

  template <class... Parts>
  value_type refuse(const Parts&... parts) {
    if (problem.empty()) problem = detail::concat(parts...);
    return {};
  }
};

}  // namespace hoplite
