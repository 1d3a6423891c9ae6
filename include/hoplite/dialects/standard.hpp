// Python's operators, the higher-order operators and the common part of ATen, as one table.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <vector>

#include <hoplite/dialects/aten/copies.hpp>
#include <hoplite/dialects/aten/effects.hpp>
#include <hoplite/dialects/aten/factories.hpp>
#include <hoplite/dialects/aten/foreach.hpp>
#include <hoplite/dialects/aten/indexing.hpp>
#include <hoplite/dialects/aten/networks.hpp>
#include <hoplite/dialects/aten/pointwise.hpp>
#include <hoplite/dialects/aten/reductions.hpp>
#include <hoplite/dialects/aten/scalars.hpp>
#include <hoplite/dialects/aten/views.hpp>
#include <hoplite/dialects/higher_order.hpp>
#include <hoplite/dialects/python.hpp>
#include <hoplite/dialects/streams.hpp>
#include <hoplite/ops/op_table.hpp>

namespace hoplite {

/// Its declarations are checked while this header compiles, which takes seconds: include it in one unit only.
inline op_table standard_ops() {
  const std::initializer_list<std::span<const std::span<const op_def>>> families{
      python::groups, higher_order::groups, aten::views,     aten::copies,     aten::pointwise,
      aten::indexing, aten::foreach,        aten::factories, aten::reductions, aten::networks,
      aten::scalars,  aten::effects,        streams::groups};
  std::vector<std::reference_wrapper<const op_def>> defs;
  for (const auto family : families) {
    for (const auto members : family) defs.insert(defs.end(), members.begin(), members.end());
  }
  op_table ops;
  ops.add(defs);
  ops.allow_redeclaring("streams");
  return ops;
}

}  // namespace hoplite
