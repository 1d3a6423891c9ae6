// All shipped operators as one shared table, which a program can compile once: see support/linkage.hpp.
#pragma once

#include <hoplite/ops/op_table.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

/// `all_ops()`, built on the first call. Copy it to add operators of your own.
HOPLITE_DECL const op_table& shipped_ops();

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/dialects/detail/shipped_impl.hpp>
#endif
