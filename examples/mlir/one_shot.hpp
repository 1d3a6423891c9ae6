// Runs One-Shot Analysis on one function, among others that hoplite has analysed.
#pragma once

#include "copies.hpp"
#include "mlir/Dialect/Bufferization/Transforms/FuncBufferizableOpInterfaceImpl.h"
#include "mlir/Dialect/Bufferization/Transforms/Transforms.h"

namespace hoplite_mlir {

class one_shot_analysis {
 public:
  one_shot_analysis(FunctionOpInterface function, const bufferization::OneShotBufferizationOptions& options,
                    function_summaries& summaries)
      : function_(function), options_(options), summaries_(summaries) {}

  LogicalResult run() {
    SmallVector<func::CallOp> calls;
    if (options_.bufferizeFunctionBoundaries) function_->walk([&](func::CallOp call) { calls.push_back(call); });
    for (const func::CallOp call : calls) detach_results(call);
    bufferization::OneShotAnalysisState state(function_, options_);
    auto& callees = state.addExtension<function_facts>();
    for (const func::CallOp call : calls) tell(callees, summaries_.callee(call));
    if (failed(bufferization::analyzeOp(function_, state))) return failure();
    if (isa<func::FuncOp>(*function_) && options_.bufferizeFunctionBoundaries)
      summaries_.set(function_, summarize(state));
    if (options_.testAnalysisOnly) return success();
    if (!calls.empty()) allocate_for_overwrites(state);
    return bufferization::insertTensorCopies(function_, state);
  }

 private:
  using function_facts = bufferization::func_ext::FuncAnalysisState;

  static SmallVector<std::int64_t> tensor_positions(TypeRange types) {
    SmallVector<std::int64_t> positions;
    for (const auto [i, type] : enumerate(types)) {
      if (isa<TensorType>(type)) positions.push_back(static_cast<std::int64_t>(i));
    }
    return positions;
  }

  /// One-Shot takes a call's results to be writable, and apart from each other.
  void detach_results(func::CallOp call) {
    OpBuilder builder(call->getBlock(), std::next(call->getIterator()));
    DenseSet<std::uint32_t> seen;
    const function_summary& callee = summaries_[summaries_.callee(call)];
    for (auto [result, is, argument] :
         zip_equal(tensors_in(call.getResults()), callee.results, callee.returned_arguments)) {
      const auto type = dyn_cast<RankedTensorType>(result.getType());
      const bool is_shared = !seen.insert(is.group).second || (is.may_be_constant && !argument);
      if (!is_shared || !type || result.use_empty()) continue;
      const Value copy = copy_of(result, true, builder, call.getLoc());
      result.replaceAllUsesExcept(copy, copy.getDefiningOp());
    }
  }

  /// MLIR would ask for the operand's buffer type, and crash if that leads to a call.
  void allocate_for_overwrites(bufferization::OneShotAnalysisState& state) {
    function_->walk([&](bufferization::BufferizableOpInterface op) {
      for (OpOperand& each : op->getOpOperands()) {
        if (!isa<RankedTensorType>(each.get().getType()) || !options_.isOpAllowed(op) || state.isInPlace(each) ||
            !state.canOmitTensorCopy(each))
          continue;
        each.set(copy_of(each.get(), false, OpBuilder(op), op.getLoc()));
        state.createAliasInfoEntry(each.get());
        state.bufferizeInPlace(each);
      }
    });
  }

  void tell(function_facts& facts, func::FuncOp callee) {
    if (facts.analyzedFuncOps.count(callee) != 0) return;
    facts.startFunctionAnalysis(callee);
    const function_summary& known = summaries_[callee];
    const SmallVector<std::int64_t> arguments = tensor_positions(callee.getArgumentTypes());
    const SmallVector<std::int64_t> results = tensor_positions(callee.getResultTypes());
    for (const auto [position, argument] : zip_equal(arguments, known.arguments)) {
      if (argument.is_read) facts.readBbArgs[callee].insert(position);
      if (argument.is_written) facts.writtenBbArgs[callee].insert(position);
      for (const auto [returned, result, same] : zip_equal(results, known.results, known.returned_arguments)) {
        if (same ? arguments[*same] != position : result.group != argument.group) continue;
        facts.aliasingReturnVals[callee][position].push_back(returned);
        if (same) facts.equivalentFuncArgs[callee][returned] = position;
      }
    }
    facts.analyzedFuncOps[callee] = bufferization::func_ext::FuncOpAnalysisState::Analyzed;
  }

  /// The analysis has made sure that the function returns in one place.
  function_summary summarize(const bufferization::OneShotAnalysisState& state) {
    const SmallVector<Value> arguments = tensors_in(function_.getArguments());
    DenseMap<Value, function_summary::boundary> groups;
    const auto describe = [&](Value value) {
      if (!groups.contains(value)) {
        function_summary::boundary group{groups.size(), false, state.isValueWritten(value)};
        state.applyOnAliases(value, [&](Value alias) {
          group.may_be_constant |= !state.isWritable(alias) && !is_contained(arguments, alias);
        });
        state.applyOnAliases(value, [&](Value alias) { groups[alias] = group; });
      }
      function_summary::boundary own = groups.at(value);
      own.is_read = state.isValueRead(value);
      return own;
    };
    function_summary found;
    for (const Value each : arguments) found.arguments.push_back(describe(each));
    const auto returns = [](Block& block) { return isa<func::ReturnOp>(block.back()); };
    for (const Value each : tensors_in(find_if(function_.getBlocks(), returns)->back().getOperands())) {
      found.results.push_back(describe(each));
      const Value* same = find_if(arguments, [&](Value one) { return state.areEquivalentBufferizedValues(one, each); });
      found.returned_arguments.emplace_back();
      // With several dynamic sizes, it might be a reshape that its type doesn't show.
      const auto type = dyn_cast<RankedTensorType>(each.getType());
      if (same != arguments.end() && type && type.getNumDynamicDims() < 2)
        found.returned_arguments.back() = static_cast<std::uint32_t>(same - arguments.begin());
    }
    return found;
  }

  FunctionOpInterface function_;
  const bufferization::OneShotBufferizationOptions& options_;
  function_summaries& summaries_;
};

}  // namespace hoplite_mlir
