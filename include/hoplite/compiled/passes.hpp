// Include this in exactly one unit of a program built with HOPLITE_SEPARATE_COMPILATION: see support/linkage.hpp.
#pragma once

#include <hoplite/ir/detail/builder_impl.hpp>
#include <hoplite/passes/detail/cache_key_impl.hpp>
#include <hoplite/passes/detail/functionalize_impl.hpp>
#include <hoplite/passes/detail/partition_impl.hpp>
#include <hoplite/passes/detail/reinplace_impl.hpp>
#include <hoplite/passes/detail/update_meta_impl.hpp>
#include <hoplite/passes/detail/verify_impl.hpp>
