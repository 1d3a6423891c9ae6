// Copies of tensors, and new tensors that are shaped like others.
#pragma once

#include "function_summary.hpp"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace hoplite_mlir {

/// Marks an `alloc_tensor` that takes only its sizes and memory space from the tensor that it "copies". Asking MLIR for
/// those any earlier walks the whole chain of updates, and fails on a call's result.
inline constexpr StringLiteral no_contents = "hoplite.no_contents";

inline LogicalResult copy_unless_marked(OpBuilder& builder, Location where, Value from, Value to) {
  if (!builder.getInsertionPoint()->hasAttr(no_contents)) builder.create<memref::CopyOp>(where, from, to);
  return success();
}

inline Value copy_of(Value source, bool needs_contents, OpBuilder builder, Location where) {
  auto made = builder.create<bufferization::AllocTensorOp>(where, cast<RankedTensorType>(source.getType()),
                                                           ValueRange(), source);
  if (!needs_contents) made->setAttr(no_contents, builder.getUnitAttr());
  return made;
}

}  // namespace hoplite_mlir
