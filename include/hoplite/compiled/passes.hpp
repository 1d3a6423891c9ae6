// Include this in exactly one unit of a program built with HOPLITE_SEPARATE_COMPILATION: see support/linkage.hpp.
#pragma once

#include <hoplite/analysis/detail/analysis_impl.hpp>
#include <hoplite/ir/detail/builder_impl.hpp>
#include <hoplite/ir/detail/index_impl.hpp>
#include <hoplite/ops/detail/op_table_impl.hpp>
#include <hoplite/passes/cache_key/detail/cache_key_impl.hpp>
#include <hoplite/passes/functionalize/detail/functionalize_impl.hpp>
#include <hoplite/passes/partition/detail/partition_impl.hpp>
#include <hoplite/passes/plan_memory/detail/pack_impl.hpp>
#include <hoplite/passes/plan_memory/detail/plan_memory_impl.hpp>
#include <hoplite/passes/reinplace/detail/reinplace_impl.hpp>
#include <hoplite/passes/reinplace/detail/tensor_program_impl.hpp>
#include <hoplite/passes/update_meta/detail/update_meta_impl.hpp>
#include <hoplite/passes/verify/detail/verify_impl.hpp>
