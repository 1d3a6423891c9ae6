// The pass `hoplite-bufferize`, which takes the options of `one-shot-bufferize`, as a plugin for mlir-opt.
#include <hoplite/support/version.hpp>

#include "bufferize.hpp"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

namespace hoplite_mlir {
namespace {

using bufferization::LayoutMapOption;
using heuristic = bufferization::OneShotBufferizationOptions::AnalysisHeuristic;
using llvm::cl::desc;
using llvm::cl::init;
using llvm::cl::values;

struct bufferize_pass : PassWrapper<bufferize_pass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(bufferize_pass)

  bufferize_pass() = default;
  /// MLIR copies the options' values afterwards.
  bufferize_pass(const bufferize_pass& other) : PassWrapper(other) {}

  StringRef getArgument() const final { return "hoplite-bufferize"; }
  StringRef getDescription() const final { return "Bufferize, with hoplite in place of One-Shot Analysis"; }
  void getDependentDialects(DialectRegistry& registry) const final {
    registry.insert<bufferization::BufferizationDialect, memref::MemRefDialect, tensor::TensorDialect>();
  }

  void runOnOperation() final {
    if (const char* problem = misfit_of_options()) {
      emitError(getOperation().getLoc()) << "Invalid option: " << problem;
      return signalPassFailure();
    }
    const bufferization::OneShotBufferizationOptions options = chosen_options();
    if (failed(module_bufferizer(getOperation(), options, report_copies || print_conflicts).run()))
      return signalPassFailure();
    if (boundaries && boundary_layout == LayoutMapOption::IdentityLayoutMap)
      copy_strided_operands(getOperation(), options);
  }

  const char* misfit_of_options() {
    if (copy_before_write && analysis_only) return "'copy-before-write' cannot be used with 'test-analysis-only'";
    if (print_conflicts && !analysis_only) return "'print-conflicts' requires 'test-analysis-only'";
    if (dump_alias_sets && !analysis_only) return "'dump-alias-sets' requires 'test-analysis-only'";
    if (!unanalysed.empty() && !boundaries) return "'no-analysis-func-filter' requires 'bufferize-function-boundaries'";
    if (order == heuristic::Fuzzer && seed == 0) return "'analysis-heuristic=fuzzer' requires 'analysis-fuzzer-seed'";
    return nullptr;
  }

  bufferization::OneShotBufferizationOptions chosen_options() {
    bufferization::OneShotBufferizationOptions options;
    options.allowReturnAllocsFromLoops = allocs_from_loops;
    options.allowUnknownOps = unknown_ops;
    options.analysisFuzzerSeed = seed;
    options.analysisHeuristic = order;
    options.bufferizeFunctionBoundaries = boundaries;
    options.checkParallelRegions = check_parallel;
    options.copyBeforeWrite = copy_before_write;
    options.dumpAliasSets = dump_alias_sets;
    options.noAnalysisFuncFilter = unanalysed;
    options.printConflicts = print_conflicts;
    options.testAnalysisOnly = analysis_only;
    options.setFunctionBoundaryTypeConversion(boundary_layout);
    if (must_infer_space) options.defaultMemorySpaceFn = [](TensorType) { return std::optional<Attribute>(); };
    if (unknown_layout == LayoutMapOption::IdentityLayoutMap) {
      options.unknownTypeConverterFn = [](Value value, Attribute space, const bufferization::BufferizationOptions&) {
        return bufferization::getMemRefTypeWithStaticIdentityLayout(cast<TensorType>(value.getType()), space);
      };
    }
    if (dialects.hasValue())
      options.opFilter.allowOperation(
          [&](Operation* op) { return is_contained(dialects, op->getName().getDialectNamespace()); });
    return options;
  }

  Option<bool> report_copies{*this, "report-copies", desc("Emit a remark for each copy that stays")};

  Option<bool> boundaries{*this, "bufferize-function-boundaries", desc("Bufferize signatures and calls"), init(true)};
  Option<bool> allocs_from_loops{*this, "allow-return-allocs-from-loops",
                                 desc("Let a loop yield another buffer than its carry"), init(true)};
  Option<bool> unknown_ops{*this, "allow-unknown-ops", desc("Keep operations that can't be bufferized"), init(true)};
  Option<bool> copy_before_write{*this, "copy-before-write", desc("Analyse nothing, and copy before each write")};
  Option<bool> must_infer_space{*this, "must-infer-memory-space", desc("Assume no default memory space")};
  Option<bool> analysis_only{*this, "test-analysis-only", desc("Only mark which operands are in place")};
  Option<bool> print_conflicts{*this, "print-conflicts", desc("With test-analysis-only: say why the others aren't")};
  Option<bool> dump_alias_sets{*this, "dump-alias-sets", desc("With test-analysis-only: show One-Shot's alias sets")};
  ListOption<std::string> dialects{*this, "dialect-filter", desc("Bufferize only these dialects")};
  ListOption<std::string> unanalysed{*this, "no-analysis-func-filter",
                                     desc("Copy before each write in these functions")};
  Option<LayoutMapOption> boundary_layout{
      *this, "function-boundary-type-conversion", desc("The layouts in signatures"),
      init(LayoutMapOption::InferLayoutMap),
      values(clEnumValN(LayoutMapOption::InferLayoutMap, "infer-layout-map", "dynamic, and for results as inferred"),
             clEnumValN(LayoutMapOption::IdentityLayoutMap, "identity-layout-map", "row-major"),
             clEnumValN(LayoutMapOption::FullyDynamicLayoutMap, "fully-dynamic-layout-map", "dynamic"))};
  Option<LayoutMapOption> unknown_layout{
      *this, "unknown-type-conversion", desc("The layouts that can't be inferred"),
      init(LayoutMapOption::FullyDynamicLayoutMap),
      values(clEnumValN(LayoutMapOption::IdentityLayoutMap, "identity-layout-map", "row-major"),
             clEnumValN(LayoutMapOption::FullyDynamicLayoutMap, "fully-dynamic-layout-map", "dynamic"))};

  Option<bool> check_parallel{*this, "check-parallel-regions", desc("In a fallback: mind parallel regions"),
                              init(true)};
  Option<unsigned> seed{*this, "analysis-fuzzer-seed", desc("In a fallback: the seed of the random order")};
  Option<heuristic> order{
      *this, "analysis-heuristic", desc("In a fallback: the order of the analysis"), init(heuristic::BottomUp),
      values(clEnumValN(heuristic::BottomUp, "bottom-up", "last operation first"),
             clEnumValN(heuristic::TopDown, "top-down", "first operation first"),
             clEnumValN(heuristic::BottomUpFromTerminators, "bottom-up-from-terminators", "what is yielded first"),
             clEnumValN(heuristic::Fuzzer, "fuzzer", "random"))};
};

}  // namespace
}  // namespace hoplite_mlir

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "hoplite", hoplite::version.data(),
          [] { mlir::PassRegistration<hoplite_mlir::bufferize_pass>(); }};
}
