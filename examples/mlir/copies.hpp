// Copies of tensors, and new tensors that are shaped like others.
#pragma once

#include "function_summary.hpp"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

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

inline bool is_never_written(Value tensor) {
  return matchPattern(tensor, m_Constant()) || (tensor.getDefiningOp<tensor::FromElementsOp>() && tensor.hasOneUse());
}

/// The operation beneath which a copy of `value` is best made, if there is one. MLIR can't allocate a tensor of unknown
/// rank, and it copies a strided tensor to reshape it, which a dense copy spares.
inline Operation* view_to_repeat(Value value) {
  Operation* maker = value.getDefiningOp();
  if (isa_and_present<tensor::CastOp>(maker) && isa<UnrankedTensorType>(value.getType())) return maker;
  auto reshape = dyn_cast_if_present<tensor::ReshapeOp>(maker);
  const bool may_copy =
      reshape ? is_never_written(reshape.getShape()) : isa_and_present<tensor::CollapseShapeOp>(maker);
  return may_copy && value.hasOneUse() && isa<RankedTensorType>(maker->getOperand(0).getType()) ? maker : nullptr;
}

inline bool can_copy(Value value) {
  Operation* view = view_to_repeat(value);
  return view != nullptr ? can_copy(view->getOperand(0)) : isa<RankedTensorType>(value.getType());
}

}  // namespace hoplite_mlir
