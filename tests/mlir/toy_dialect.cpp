// A dialect that the plugin has never seen, and that tells it all through MLIR's interfaces.
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SubsetOpInterface.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

namespace toy {

using namespace mlir;
using bufferization::AliasingValueList;
using bufferization::AnalysisState;
using bufferization::BufferizationOptions;
using bufferization::BufferRelation;

template <class Self, template <class> class... Traits>
struct toy_op : Op<Self, bufferization::BufferizableOpInterface::Trait, Traits...> {
  using Op<Self, bufferization::BufferizableOpInterface::Trait, Traits...>::Op;
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance>& effects) {
    if (isa<MemRefType>((*this)->getOperand(0).getType())) effects.emplace_back(MemoryEffects::Write::get());
  }
  bool bufferizesToMemoryRead(OpOperand&, const AnalysisState&) { return true; }
  bool bufferizesToMemoryWrite(OpOperand&, const AnalysisState&) { return false; }
};

/// Row `index` of a matrix.
HyperrectangularSlice row_of(Value matrix, Value index) {
  Builder make(matrix.getContext());
  const std::int64_t width = cast<ShapedType>(matrix.getType()).getDimSize(1);
  return {{index, make.getIndexAttr(0)}, {make.getIndexAttr(1), make.getIndexAttr(width)}};
}

Value view_row(RewriterBase& rewriter, Value buffer, Value index) {
  const HyperrectangularSlice row = row_of(buffer, index);
  const auto type = cast<MemRefType>(buffer.getType());
  const Type view = memref::SubViewOp::inferRankReducedResultType({type.getDimSize(1)}, type, row.getMixedOffsets(),
                                                                  row.getMixedSizes(), row.getMixedStrides());
  return rewriter.create<memref::SubViewOp>(buffer.getLoc(), cast<MemRefType>(view), buffer, row.getMixedOffsets(),
                                            row.getMixedSizes(), row.getMixedStrides());
}

Value buffer_of(RewriterBase& rewriter, Value tensor, const BufferizationOptions& options) {
  return *bufferization::getBuffer(rewriter, tensor, options);
}

/// (matrix, index) -> row
struct row_op
    : toy_op<row_op, MemoryEffectOpInterface::Trait, SubsetOpInterface::Trait, SubsetExtractionOpInterface::Trait> {
  using toy_op::toy_op;
  static StringRef getOperationName() { return "toy.row"; }
  bool bufferizesToMemoryRead(OpOperand&, const AnalysisState&) { return false; }
  AliasingValueList getAliasingValues(OpOperand&, const AnalysisState&) {
    return {{(*this)->getResult(0), BufferRelation::Unknown}};
  }
  OpOperand& getSourceOperand() { return (*this)->getOpOperand(0); }
  FailureOr<HyperrectangularSlice> getAccessedHyperrectangularSlice() {
    return row_of((*this)->getOperand(0), (*this)->getOperand(1));
  }
  LogicalResult bufferize(RewriterBase& rewriter, const BufferizationOptions& options) {
    const Value matrix = buffer_of(rewriter, (*this)->getOperand(0), options);
    bufferization::replaceOpWithBufferizedValues(rewriter, *this, view_row(rewriter, matrix, (*this)->getOperand(1)));
    return success();
  }
};

/// (matrix, index, row) -> matrix
struct put_op
    : toy_op<put_op, MemoryEffectOpInterface::Trait, SubsetOpInterface::Trait, SubsetInsertionOpInterface::Trait> {
  using toy_op::toy_op;
  static StringRef getOperationName() { return "toy.put"; }
  bool bufferizesToMemoryWrite(OpOperand& use, const AnalysisState&) { return use.getOperandNumber() == 0; }
  AliasingValueList getAliasingValues(OpOperand& use, const AnalysisState&) {
    if (use.getOperandNumber() != 0) return {};
    return {{(*this)->getResult(0), BufferRelation::Equivalent}};
  }
  OpOperand& getSourceOperand() { return (*this)->getOpOperand(2); }
  OpOperand& getDestinationOperand() { return (*this)->getOpOperand(0); }
  OpResult getUpdatedDestination() { return (*this)->getOpResult(0); }
  static Value buildSubsetExtraction(OpBuilder&, Location) { return {}; }
  static SmallVector<Value> getValuesNeededToBuildSubsetExtraction() { return {}; }
  FailureOr<HyperrectangularSlice> getAccessedHyperrectangularSlice() {
    return row_of((*this)->getOperand(0), (*this)->getOperand(1));
  }
  LogicalResult bufferize(RewriterBase& rewriter, const BufferizationOptions& options) {
    const Value matrix = buffer_of(rewriter, (*this)->getOperand(0), options);
    const Value row = buffer_of(rewriter, (*this)->getOperand(2), options);
    if (failed(options.createMemCpy(rewriter, getLoc(), row, view_row(rewriter, matrix, (*this)->getOperand(1)))))
      return failure();
    bufferization::replaceOpWithBufferizedValues(rewriter, *this, matrix);
    return success();
  }
};

/// (input, destination) -> destination. It is element-wise if it has that attribute.
struct map_op : toy_op<map_op, MemoryEffectOpInterface::Trait> {
  using toy_op::toy_op;
  static StringRef getOperationName() { return "toy.map"; }
  bool bufferizesToMemoryWrite(OpOperand& use, const AnalysisState&) { return use.getOperandNumber() == 1; }
  bool bufferizesToElementwiseAccess(const AnalysisState&, ArrayRef<OpOperand*>) {
    return (*this)->hasAttr("elementwise");
  }
  AliasingValueList getAliasingValues(OpOperand& use, const AnalysisState&) {
    if (use.getOperandNumber() != 1) return {};
    return {{(*this)->getResult(0), BufferRelation::Equivalent}};
  }
  LogicalResult bufferize(RewriterBase& rewriter, const BufferizationOptions& options) {
    const SmallVector<Value> buffers{buffer_of(rewriter, (*this)->getOperand(0), options),
                                     buffer_of(rewriter, (*this)->getOperand(1), options)};
    rewriter.create(getLoc(), (*this)->getName().getIdentifier(), buffers);
    bufferization::replaceOpWithBufferizedValues(rewriter, *this, buffers[1]);
    return success();
  }
};

struct yield_op : Op<yield_op, OpTrait::IsTerminator, OpTrait::ZeroResults, OpTrait::ZeroSuccessors,
                     MemoryEffectOpInterface::Trait, RegionBranchTerminatorOpInterface::Trait> {
  using Op::Op;
  static StringRef getOperationName() { return "toy.yield"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
  static void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance>&) {}
  MutableOperandRange getMutableSuccessorOperands(RegionBranchPoint) { return {*this}; }
};

/// Runs its region once, on its operands.
struct scope_op : toy_op<scope_op, OpTrait::HasRecursiveMemoryEffects, RegionBranchOpInterface::Trait> {
  using toy_op::toy_op;
  static StringRef getOperationName() { return "toy.scope"; }
  static AliasingValueList getAliasingValues(OpOperand& use, const AnalysisState&) {
    return {{use.getOwner()->getRegion(0).getArgument(use.getOperandNumber()), BufferRelation::Equivalent}};
  }
  static bool isWritable(Value, const AnalysisState&) { return true; }
  OperandRange getEntrySuccessorOperands(RegionBranchPoint) { return (*this)->getOperands(); }
  void getSuccessorRegions(RegionBranchPoint from, SmallVectorImpl<RegionSuccessor>& to) {
    Region& body = (*this)->getRegion(0);
    to.push_back(from.isParent() ? RegionSuccessor(&body, body.getArguments())
                                 : RegionSuccessor((*this)->getResults()));
  }
  LogicalResult bufferize(RewriterBase& rewriter, const BufferizationOptions&) {
    Block& body = (*this)->getRegion(0).front();
    Operation* end = body.getTerminator();
    rewriter.inlineBlockBefore(&body, *this, (*this)->getOperands());
    rewriter.replaceOp(*this, end->getOperands());
    rewriter.eraseOp(end);
    return success();
  }
};

struct dialect : Dialect {
  explicit dialect(MLIRContext* owner) : Dialect(getDialectNamespace(), owner, TypeID::get<dialect>()) {
    addOperations<row_op, put_op, map_op, yield_op, scope_op>();
  }
  static StringRef getDialectNamespace() { return "toy"; }
};

}  // namespace toy

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "toy", "1",
          [](mlir::DialectRegistry* registry) { registry->insert<toy::dialect>(); }};
}
