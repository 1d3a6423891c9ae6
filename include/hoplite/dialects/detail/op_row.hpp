// A declaration without subgraphs, in a tenth of an `op_def`'s bytes, for tables of thousands of operators.
#pragma once

#include <hoplite/ops/op_def.hpp>

namespace hoplite::detail {

/// The fields are those of `op_def`.
struct op_row {
  const char* schema = "";
  const char* unkeyed = "";
  const char* overwrites = "";
  const char* also_writes = "";
  const char* also_writes_if = "";
  const char* shape_only = "";
  const char* aliases = "";
  const char* may_alias = "";
  bool elementwise = false;
  bool factory = false;
  bool undefined = false;
  bool addresses_storage = false;
  bool transforms = false;
  bool opaque = false;
  effect effects = effect::none;
  bool copies_base = false;
  const char* in_place = "";
  const char* out = "";
  shape_rule rule = nullptr;
  twin_proof proven{};
  bool asynchronous = false;
  const char* waits_for = "";
  bool returns_contiguous = false;
  const char* joins = "";

  constexpr operator op_def() const {
    return {.schema = schema,
            .unkeyed = unkeyed,
            .overwrites = overwrites,
            .also_writes = also_writes,
            .also_writes_if = also_writes_if,
            .shape_only = shape_only,
            .aliases = aliases,
            .may_alias = may_alias,
            .elementwise = elementwise,
            .factory = factory,
            .undefined = undefined,
            .addresses_storage = addresses_storage,
            .transforms = transforms,
            .opaque = opaque,
            .effects = effects,
            .copies_base = copies_base,
            .in_place = in_place,
            .out = out,
            .rule = rule,
            .proven = proven,
            .asynchronous = asynchronous,
            .waits_for = waits_for,
            .returns_contiguous = returns_contiguous,
            .joins = joins};
  }
};

}  // namespace hoplite::detail
