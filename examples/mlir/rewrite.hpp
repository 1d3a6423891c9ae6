// Carries a plan out on the tensors, so that every operand is then in place and MLIR's own bufferization can follow.
#pragma once

#include <thread>

#include "accesses.hpp"
#include "copies.hpp"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"
#include "mlir/Interfaces/ParallelCombiningOpInterface.h"

namespace hoplite_mlir {

/// The plan, as MLIR's interfaces ask for it.
class planned_state : public bufferization::OneShotAnalysisState {
 public:
  using OneShotAnalysisState::OneShotAnalysisState;

  bool isInPlace(OpOperand&) const override { return true; }

  bool areEquivalentBufferizedValues(Value a, Value b) const override {
    const auto buffer_of = [&](Value value) { return planned->plan.buffers[planned->tensors.lookup(value).index]; };
    return planned != nullptr && planned->tensors.contains(a) && planned->tensors.contains(b) &&
           buffer_of(a) == buffer_of(b);
  }

  const function_plan* planned = nullptr;
};

class rewriter {
 public:
  rewriter(Operation* function, const planned_state& state)
      : function_(function), state_(state), made_(*state.planned), builder_(function->getContext()) {}

  /// Throws `unmodelled` if the plan can't be followed. Nothing has changed by then.
  void check() const {
    for (const copy& each : made_.plan.copies) {
      if (!can_copy(source_of(each)))
        throw unmodelled(made_.operations.at(each.before.index), "would need a copy of a tensor of unknown rank");
    }
    std::string objection;
    const ScopedDiagnosticHandler listener(function_->getContext(),
                                           [&, thread = std::this_thread::get_id()](Diagnostic& said) {
                                             if (std::this_thread::get_id() == thread) objection = said.str();
                                             return success(std::this_thread::get_id() == thread);
                                           });
    Operation* refusing = nullptr;
    function_->walk([&](bufferization::BufferizableOpInterface op) {
      if (state_.getOptions().isOpAllowed(op) && failed(op.verifyAnalysis(state_))) refusing = op;
    });
    if (refusing != nullptr) throw unmodelled(refusing, "refuses the plan: " + objection);
  }

  void report() const {
    for (const copy& each : made_.plan.copies) {
      const Type type = source_of(each).getType();
      InFlightDiagnostic remark = emitRemark(made_.operations.at(each.before.index)->getLoc());
      remark << (each.needs_contents ? "copies " : "allocates ") << type << ": " << each.reason;
      Operation* reader = each.reader ? made_.operations.lookup(each.reader.index) : nullptr;
      if (reader != nullptr && each.reader != each.before)
        remark.attachNote(reader->getLoc()) << "the old value is read here";
    }
  }

  LogicalResult run() {
    for (const node_id each : made_.plan.order) {
      Operation* op = made_.operations.lookup(each.index);
      if (op != nullptr && op != &op->getBlock()->back()) op->moveBefore(&op->getBlock()->back());
    }
    const bool only_annotates = state_.getOptions().testAnalysisOnly;
    for (const copy& each : made_.plan.copies) {
      if (!only_annotates || !is_of_one_operand(each)) insert(each);
    }
    if (only_annotates) return annotate();
    for (const node_id each : made_.plan.redundant)
      drop(cast<SubsetInsertionOpInterface>(made_.operations.at(each.index)));
    for (Operation* each : repeated_) {
      if (each->use_empty()) each->erase();
    }
    return bufferization::insertTensorCopies(function_, state_);
  }

 private:
  using copy = hoplite::buffer_plan::copy;

  /// No other copy can be shown by marking an operand.
  static bool is_of_one_operand(const copy& wanted) { return wanted.is_written && wanted.uses.size() == 1; }

  /// An operand that is to be written may have been given a copy of the old value by now.
  Value source_of(const copy& wanted) const {
    return wanted.is_written ? made_.uses[wanted.uses.back()]->get() : made_.values.at(wanted.tensor.index);
  }

  void insert(const copy& wanted) {
    Value source = source_of(wanted);
    Operation* before = made_.operations.at(wanted.before.index);
    if (isa<ParallelCombiningOpInterface, vector::MaskingOpInterface>(before->getParentOp()))
      before = before->getParentOp();
    const Value made = copy_before(before, source, wanted.needs_contents);
    for (const std::uint32_t use : wanted.uses) made_.uses[use]->set(made);
    for (const node_id each : wanted.regions) {
      Operation* owner = made_.operations.lookup(each.index);
      const auto is_in_regions = [&](OpOperand& use) {
        return use.getOwner() == owner ? made_.given_to_regions.contains(&use) : owner->isAncestor(use.getOwner());
      };
      if (owner != nullptr && owner->getNumRegions() > 0) source.replaceUsesWithIf(made, is_in_regions);
    }
  }

  Value copy_before(Operation* before, Value source, bool needs_contents) {
    Operation* view = view_to_repeat(source);
    if (view == nullptr) return copy_of(source, needs_contents, OpBuilder(before), before->getLoc());
    repeated_.insert(view);
    const Value beneath = copy_before(before, view->getOperand(0), needs_contents);
    Operation* again = OpBuilder(before).clone(*view);
    again->setOperand(0, beneath);
    return again->getResult(0);
  }

  /// A cast takes its place, so that an operation that is not bufferized still gets the tensor only from there on.
  void drop(SubsetInsertionOpInterface insertion) {
    if (insertion->getNumResults() == 1) {
      const Value whole = insertion.getDestinationOperand().get();
      builder_.setInsertionPoint(insertion);
      auto same = builder_.create<tensor::CastOp>(insertion.getLoc(), whole.getType(), whole);
      if (!state_.getOptions().isOpAllowed(same)) return same.erase();
      insertion->replaceAllUsesWith(same);
    }
    insertion.erase();
  }

  LogicalResult annotate() {
    DenseSet<OpOperand*> copied;
    for (const copy& each : made_.plan.copies) {
      if (is_of_one_operand(each)) copied.insert(made_.uses[each.uses.back()]);
    }
    function_->walk([&](Operation* op) {
      if (none_of(op->getOperands(), is_tensor)) return;
      const auto verdict = [&](OpOperand& use) -> StringRef {
        return !is_tensor(use.get()) ? "none" : copied.contains(&use) ? "false" : "true";
      };
      op->setAttr("__inplace_operands_attr__", builder_.getStrArrayAttr(map_to_vector(op->getOpOperands(), verdict)));
    });
    return success();
  }

  Operation* function_;
  const planned_state& state_;
  const function_plan& made_;
  OpBuilder builder_;
  SetVector<Operation*> repeated_;
};

}  // namespace hoplite_mlir
