// Bufferizes a module: each function is analysed after those that it calls, and then MLIR rewrites them all.
#pragma once

#include "adapter.hpp"
#include "mlir/Dialect/Bufferization/Transforms/Bufferize.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotModuleBufferize.h"
#include "one_shot.hpp"
#include "rewrite.hpp"

namespace hoplite_mlir {

class module_bufferizer {
 public:
  module_bufferizer(ModuleOp module, bufferization::OneShotBufferizationOptions options, bool reports_copies)
      : module_(module), options_(std::move(options)), reports_copies_(reports_copies) {
    options_.memCpyFn = copy_unless_marked;
  }

  LogicalResult run() {
    if (options_.copyBeforeWrite) return run_one_shot(without_loop_copies());
    if (options_.dumpAliasSets)
      return fall_back(module_.getLoc(), "only it has alias sets to dump"), run_one_shot(options_);
    SmallVector<FunctionOpInterface> functions;
    Operation* stray = nullptr;
    module_.walk<WalkOrder::PreOrder>([&](Operation* op) {
      if (auto function = dyn_cast<FunctionOpInterface>(op)) return functions.push_back(function), WalkResult::skip();
      if (stray == nullptr && (any_of(op->getOperands(), is_tensor) || any_of(op->getResults(), is_tensor))) stray = op;
      return WalkResult::advance();
    });
    if (stray != nullptr)
      return fall_back(stray->getLoc(), "there are tensors outside of any function"), run_one_shot(options_);

    for (FunctionOpInterface each : callees_first(functions)) {
      if (!each.isExternal() && !is_contained(options_.noAnalysisFuncFilter, each.getName()) && failed(analyse(each)))
        return failure();
    }
    if (options_.testAnalysisOnly) return success();
    if (options_.bufferizeFunctionBoundaries && options_.inferFunctionResultLayout) pin_types_of_calls();
    return options_.bufferizeFunctionBoundaries ? bufferization::bufferizeModuleOp(module_, without_loop_copies())
                                                : bufferization::bufferizeOp(module_, options_);
  }

 private:
  static void fall_back(Location where, StringRef why) {
    emitRemark(where) << "fallback to One-Shot Analysis: " << why;
  }

  /// Only One-Shot Analysis needs a loop to yield its own carry or a new buffer. Where that analysis has not run, as in
  /// a function that copies before each write, MLIR crashes if it is asked to see to that.
  bufferization::OneShotBufferizationOptions without_loop_copies() const {
    bufferization::OneShotBufferizationOptions options = options_;
    options.enforceAliasingInvariants = false;
    return options;
  }

  LogicalResult run_one_shot(const bufferization::OneShotBufferizationOptions& options) {
    return options.bufferizeFunctionBoundaries ? bufferization::runOneShotModuleBufferize(module_, options)
                                               : bufferization::runOneShotBufferize(module_, options);
  }

  /// When MLIR infers a result's layout it may drop a cast of the sizes too, and leave the callers' uses ill-typed.
  void pin_types_of_calls() {
    module_.walk([&](func::CallOp call) {
      OpBuilder builder(call->getBlock(), std::next(call->getIterator()));
      for (Value result : tensors_in(call.getResults())) {
        auto same = builder.create<tensor::CastOp>(call.getLoc(), result.getType(), result);
        options_.isOpAllowed(call) && options_.isOpAllowed(same) ? result.replaceAllUsesExcept(same, same)
                                                                 : same.erase();
      }
    });
  }

  /// A cycle is cut anywhere. The rewrite refuses it later, unless it passes no tensor.
  SmallVector<FunctionOpInterface> callees_first(ArrayRef<FunctionOpInterface> functions) {
    SmallVector<FunctionOpInterface> order;
    DenseSet<Operation*> seen;
    SmallVector<std::pair<FunctionOpInterface, bool>> stack;
    for (const FunctionOpInterface each : reverse(functions)) stack.emplace_back(each, false);
    while (!stack.empty()) {
      const auto [function, is_expanded] = stack.pop_back_val();
      if (is_expanded) order.push_back(function);
      if (is_expanded || !seen.insert(function).second) continue;
      stack.emplace_back(function, true);
      function->walk([&](func::CallOp call) { stack.emplace_back(summaries_.callee(call), false); });
    }
    return order;
  }

  LogicalResult analyse(FunctionOpInterface function) {
    const bufferization::OneShotBufferizationOptions own = without_loop_copies();
    planned_state state(function, own);
    try {
      function_plan made = adapter(state, summaries_).run(function);
      state.planned = &made;
      rewriter follower(function, state);
      follower.check();
      if (reports_copies_) follower.report();
      summaries_.set(function, {made.plan.arguments, made.plan.results, made.plan.returned_arguments, made.has_effect,
                                made.exposes_buffers});
      return follower.run();
    } catch (const unmodelled& found) {
      fall_back(found.where, found.what());
    } catch (const hoplite::error& found) {
      fall_back(function.getLoc(), found.what());
    }
    return one_shot_analysis(function, options_, summaries_).run();
  }

  ModuleOp module_;
  bufferization::OneShotBufferizationOptions options_;
  bool reports_copies_;
  function_summaries summaries_;
};

/// Where signatures have identity layouts, MLIR casts any operand to one, even a slice. This copies it if it must.
inline void copy_strided_operands(ModuleOp module, const bufferization::BufferizationOptions& options) {
  module.walk([&](func::CallOp call) {
    OpBuilder builder(call);
    for (OpOperand& each : call->getOpOperands()) {
      auto cast = each.get().getDefiningOp<memref::CastOp>();
      const auto wanted = dyn_cast<MemRefType>(each.get().getType());
      if (!cast || !wanted || !isa<MemRefType>(cast.getSource().getType())) continue;
      const FailureOr<Value> fitting =
          bufferization::castOrReallocMemRefValue(builder, cast.getSource(), wanted, options);
      if (failed(fitting)) continue;
      each.set(*fitting);
      if (cast.use_empty()) cast.erase();
    }
  });
}

}  // namespace hoplite_mlir
