// Index values as symbolic integers, and the parts of tensors that operations touch.
#pragma once

#include "function_summary.hpp"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/Interfaces/SubsetOpInterface.h"
#include "mlir/Interfaces/VectorInterfaces.h"

namespace hoplite_mlir {

using hoplite::sym;
using box = hoplite::tensor_program::box;

class indices {
 public:
  sym operator()(OpFoldResult index) {
    if (const std::optional<std::int64_t> constant = getConstantIntValue(index)) return *constant;
    const auto [entry, is_new] = known_.try_emplace(cast<Value>(index));
    if (is_new) entry->second = symbol({is_never_negative(entry->first) ? 0 : hoplite::interval::lowest});
    return entry->second;
  }

  /// Call it on each operation, in program order.
  void note(Operation* op) {
    if (op->getNumResults() != 1 || !op->getResult(0).getType().isIndex()) return;
    try {
      if (const std::optional<sym> value = evaluate(op)) define(op->getResult(0), *value);
    } catch (const hoplite::error&) {  // It overflows or divides by zero, and so stays a symbol.
    }
  }

  void note_counters(LoopLikeOpInterface loop) {
    const auto counters = loop.getLoopInductionVars();
    const auto starts = loop.getLoopLowerBounds();
    const auto ends = loop.getLoopUpperBounds();
    const auto steps = loop.getLoopSteps();
    if (!counters || !starts || !ends || !steps) return;
    for (const auto [counter, start, end, step] : zip(*counters, *starts, *ends, *steps)) {
      const std::int64_t first = getConstantIntValue(start).value_or(-1);
      const std::int64_t stride = getConstantIntValue(step).value_or(0);
      if (first < 0 || stride <= 0) continue;
      const std::int64_t last = std::max(getConstantIntValue(end).value_or(hoplite::interval::highest), first + 1) - 1;
      define(counter, first + stride * symbol({0, getConstantIntValue(end) ? (last - first) / stride : last + 1}));
    }
  }

  void define(Value index, const sym& value) {
    std::size_t size = 0;
    for_each_symbol(value, [&](std::string_view, hoplite::interval) { ++size; });
    if (size <= most_symbols && !value.is_unknown()) known_[index] = value;
  }

  /// All that the operation reads of this operand; or all that it writes, if it surely replaces each element.
  /// `as` is the tensor that stands for that part, and may lack some of its dimensions of size 1.
  std::optional<box> part_of(OpOperand& operand, bool is_written, Value as = {}) {
    Operation* op = operand.getOwner();
    if (auto load = dyn_cast<tensor::ExtractOp>(op)) return element_at(load.getIndices());
    if (auto store = dyn_cast<tensor::InsertOp>(op)) return element_at(store.getIndices());
    auto extraction = dyn_cast<SubsetExtractionOpInterface>(op);
    auto insertion = dyn_cast<SubsetInsertionOpInterface>(op);
    if (is_written ? !insertion || operand != insertion.getDestinationOperand()
                   : !extraction || operand != extraction.getSourceOperand())
      return std::nullopt;
    if (auto transfer = dyn_cast<VectorTransferOpInterface>(op); transfer && !has_known_extent(transfer, is_written))
      return std::nullopt;
    const FailureOr<HyperrectangularSlice> slice = cast<SubsetOpInterface>(op).getAccessedHyperrectangularSlice();
    if (failed(slice)) return std::nullopt;
    box part{all(slice->getMixedOffsets()), all(slice->getMixedSizes()), all(slice->getMixedStrides())};
    if (!as) return part;
    const auto type = dyn_cast<RankedTensorType>(as.getType());
    SmallVector<Value> dynamic;
    SmallVector<std::int64_t> shape;
    dispatchIndexOpFoldResults(slice->getMixedSizes(), dynamic, shape);
    const auto dropped = type ? computeRankReductionMask(shape, type.getShape()) : std::nullopt;
    if (!dropped) return std::nullopt;
    for (const unsigned dim : *dropped) part.dropped.push_back(dim);
    return part;
  }

 private:
  /// A longer expression becomes a symbol, so that a chain of sums costs linear time.
  static constexpr std::size_t most_symbols = 12;

  sym symbol(hoplite::interval range) { return sym::symbol("i" + std::to_string(count_++), range); }

  hoplite::dims all(ArrayRef<OpFoldResult> list) {
    hoplite::dims values;
    for (const OpFoldResult each : list) values.push_back((*this)(each));
    return values;
  }

  static bool has_known_extent(VectorTransferOpInterface transfer, bool is_written) {
    const ShapedType type = transfer.getShapedType();
    if (transfer.getVectorType().isScalable() || isa<VectorType>(type.getElementType())) return false;
    if (!is_written) return true;
    if (transfer.getMask() || isa<vector::MaskingOpInterface>(transfer->getParentOp())) return false;
    const auto fits = [](Value index, std::int64_t length, std::int64_t size) {
      return getConstantIntValue(index) && !ShapedType::isDynamic(size) && *getConstantIntValue(index) + length <= size;
    };
    return !transfer.hasOutOfBoundsDim() ||
           all_of(zip(transfer.getIndices(), transfer.getTransferChunkAccessed(), type.getShape()),
                  [&](const auto& dim) { return std::apply(fits, dim); });
  }

  box element_at(ValueRange position) {
    const hoplite::dims ones(position.size(), 1);
    return {all(getAsOpFoldResult(position)), ones, ones};
  }

  /// An offset or a size is not negative if its operation runs, so that holds in that block. It is of use only if the
  /// value is defined there or used nowhere else.
  static bool is_never_negative(Value index) {
    Block* outermost = nullptr;
    for (Operation* user : index.getUsers()) {
      auto slice = dyn_cast<OffsetSizeAndStrideOpInterface>(user);
      if (!slice || (!is_contained(slice.getOffsets(), index) && !is_contained(slice.getSizes(), index))) continue;
      if (outermost == nullptr || user->getBlock()->findAncestorOpInBlock(outermost->front()))
        outermost = user->getBlock();
    }
    const auto is_inside = [&](Operation* user) { return outermost->findAncestorOpInBlock(*user) != nullptr; };
    return outermost != nullptr && all_of(index.getUsers(), is_inside);
  }

  std::optional<sym> evaluate(Operation* op) {
    const auto operand = [&](unsigned position) { return (*this)(op->getOperand(position)); };
    if (isa<arith::AddIOp>(op)) return operand(0) + operand(1);
    if (isa<arith::SubIOp>(op)) return operand(0) - operand(1);
    if (isa<arith::MulIOp>(op)) return operand(0) * operand(1);
    if (isa<arith::MinSIOp>(op)) return min(operand(0), operand(1));
    if (isa<arith::MaxSIOp>(op)) return max(operand(0), operand(1));
    if (!isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(op)) return std::nullopt;
    const AffineMap map = op->getAttrOfType<AffineMapAttr>("map").getValue();
    std::optional<sym> result;
    for (const AffineExpr each : map.getResults()) {
      const sym next = evaluate(each, op->getOperands(), map.getNumDims());
      result = !result ? next : isa<affine::AffineMinOp>(op) ? min(*result, next) : max(*result, next);
    }
    return result;
  }

  sym evaluate(AffineExpr expression, ValueRange operands, unsigned dims) {
    if (const auto constant = dyn_cast<AffineConstantExpr>(expression)) return constant.getValue();
    if (const auto dim = dyn_cast<AffineDimExpr>(expression)) return (*this)(operands[dim.getPosition()]);
    if (const auto fixed = dyn_cast<AffineSymbolExpr>(expression)) return (*this)(operands[dims + fixed.getPosition()]);
    const sym a = evaluate(cast<AffineBinaryOpExpr>(expression).getLHS(), operands, dims);
    const sym b = evaluate(cast<AffineBinaryOpExpr>(expression).getRHS(), operands, dims);
    switch (expression.getKind()) {
      case AffineExprKind::Add: return a + b;
      case AffineExprKind::Mul: return a * b;
      case AffineExprKind::Mod: return mod(a, b);
      case AffineExprKind::FloorDiv: return floor_div(a, b);
      default: return -floor_div(-a, b);
    }
  }

  DenseMap<Value, sym> known_;
  std::size_t count_ = 0;
};

}  // namespace hoplite_mlir
