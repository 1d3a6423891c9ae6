// A declaration with its schema parsed and its names resolved, as passes read it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <hoplite/ops/argument.hpp>
#include <hoplite/ops/op_def.hpp>
#include <hoplite/ops/schema.hpp>
#include <hoplite/shape/tensor_defaults.hpp>

namespace hoplite {

/// A set of a schema's parameters, by position.
class parameter_set {
 public:
  constexpr bool operator[](std::size_t position) const { return (bits_ >> position & 1U) != 0; }
  constexpr void add(std::size_t position) { bits_ |= std::uint64_t{1} << position; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

/// What one result shares with an argument.
struct result_alias {
  enum kind_type : std::uint8_t {
    fresh,
    same,   ///< the written argument itself, as `add_` returns it
    view,   ///< for a list result, each item is
    maybe,  ///< a view, or a copy
  };
  kind_type kind = fresh;
  std::size_t parameter = 0;
};

struct op_info {
  static constexpr std::size_t absent = ~std::size_t{0};

  op_id id;
  std::string_view name;  ///< `aten::add.Tensor`, or `aten::mm` for a default overload
  hoplite::role role = role::none;
  bool has_effect = false;
  bool takes_code = false;  ///< has a `Graph` or `Op` parameter, or a subgraph layout
  bool cacheable = false;
  parameter_set written;  ///< with `also_writes`
  parameter_set overwritten;
  parameter_set shape_only;
  parameter_set unkeyed;

  op_id in_place;  ///< of a pure operator
  op_id out;       ///< of a pure operator
  op_id pure;      ///< of an in-place or `out` twin
  op_id view;      ///< of a scatter, or of an operator that restrides
  op_id scatter;   ///< of a view

  std::vector<parameter> parameters;
  std::vector<argument> defaults;  ///< one for each parameter; spelled `omitted` exactly if the parameter has a default
  std::vector<parameter> results;
  std::vector<result_alias> aliases;  ///< one for each result
  op_def def;
  tensor_defaults table_defaults{};  ///< here, so that no caller of a shape rule can leave them out
  parameter_set elementwise_in{};
  op_id joined_view{};  ///< what `joins` names

  std::size_t position_of(std::string_view parameter_name) const {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (parameters[i].name == parameter_name) return i;
    }
    return absent;
  }

  /// Whether the call with these arguments writes the one at `position`. Writes by subgraphs are not counted.
  bool writes(argument_span arguments, std::size_t position) const {
    if (!written[position]) return false;
    if (def.also_writes_if.empty() || !detail::lists_name(def.also_writes, parameters[position].name)) return true;
    const argument& gate = arguments[position_of(def.also_writes_if)];
    return !gate.is(argument_kind::boolean) || gate.as_boolean();
  }

  /// Whether the call's value is a tuple or list, whose items `getitem` picks.
  bool returns_several() const { return results.size() > 1 || (results.size() == 1 && results[0].list); }
};

}  // namespace hoplite
