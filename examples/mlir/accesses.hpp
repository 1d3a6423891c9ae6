// Describes what an operation reads, writes and aliases, from the bufferizable and subset interfaces.
#pragma once

#include "indices.hpp"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/Interfaces/ShapedOpInterfaces.h"

namespace hoplite_mlir {

using hoplite::node_id;
using hoplite::tensor_program;

class access_adapter {
 public:
  access_adapter(const bufferization::OneShotAnalysisState& state, function_summaries& callees)
      : state_(state), callees_(callees) {}

 protected:
  using operand = tensor_program::operand;
  using site = tensor_program::site;
  using tensors = tensor_program::tensors;
  using arguments = std::span<const node_id>;

  static SmallVector<OpOperand*> tensor_operands(Operation* op) {
    const auto holds_tensor = [](OpOperand* each) { return is_tensor(each->get()); };
    return to_vector(make_filter_range(make_pointer_range(op->getOpOperands()), holds_tensor));
  }

  /// A tensor of unknown rank counts as flat.
  static hoplite::dims sizes_of(Value value) {
    const auto type = dyn_cast<RankedTensorType>(value.getType());
    hoplite::dims sizes;
    for (const std::int64_t size : type ? type.getShape() : ArrayRef(ShapedType::kDynamic))
      sizes.push_back(ShapedType::isDynamic(size) ? sym::unknown() : size);
    return sizes;
  }

  node_id tensor(Value value) const {
    const node_id found = made_.tensors.lookup(value);
    if (!found) throw unmodelled(bufferization::getOwnerOfValue(value), "defines a tensor after its use");
    return found;
  }

  void define(Value value, node_id as) {
    made_.tensors[value] = as;
    made_.values[as.index] = value;
  }

  void define(ValueRange values, arguments as) {
    for (const auto [value, id] : zip_equal(tensors_in(values), as)) define(value, id);
  }

  std::uint32_t tag(OpOperand* use) {
    made_.uses.push_back(use);
    return static_cast<std::uint32_t>(made_.uses.size() - 1);
  }

  const function_summary* callee_of(Operation* op) {
    auto call = dyn_cast<func::CallOp>(op);
    return call && state_.getOptions().isOpAllowed(op) ? &callees_[callees_.callee(call)] : nullptr;
  }

  /// The interface's answers, but for writes that it takes to be whole when they aren't.
  operand access_to(OpOperand& use) {
    Operation* op = use.getOwner();
    operand made{tensor(use.get()), tag(&use)};
    auto bufferizable = state_.getOptions().dynCastBufferizableOp(op);
    if (!bufferizable) return made;
    made.writes = state_.bufferizesToMemoryWrite(use);
    made.must_be_in_place = bufferizable.mustBufferizeInPlace(use, state_);
    made.part = indices_.part_of(use, made.writes);
    auto structured = dyn_cast<linalg::LinalgOp>(op);
    const bool may_skip_elements = isa<VectorTransferOpInterface>(op) || op->getNumResults() == 0 ||
                                   isa_and_present<vector::MaskingOpInterface>(op->getParentOp()) ||
                                   (structured && !structured.getMatchingIndexingMap(&use).isProjectedPermutation());
    made.reads = state_.bufferizesToMemoryRead(use) || (made.writes && may_skip_elements);
    return made;
  }

  /// None unless the operation stores one tensor in a known part of another.
  node_id describe_insertion(SubsetInsertionOpInterface op, const site& at, operand into) {
    OpOperand& source = op.getSourceOperand();
    if (!is_tensor(source.get()) || !into.writes) return {};
    into.part = indices_.part_of(op.getDestinationOperand(), true, source.get());
    return into.part ? program_.insert(at, {tensor(source.get()), tag(&source)}, into) : node_id{};
  }

  /// `captured` are the outer tensors that its regions read. `exposed` gets those whose buffers it hands out.
  node_id describe_access(Operation* op, const site& at, ArrayRef<OpOperand*> captured,
                          SmallVectorImpl<node_id>& exposed) {
    if (const function_summary* callee = callee_of(op)) return describe_call(op, at, *callee, exposed);
    const SmallVector<OpOperand*> uses = tensor_operands(op);
    SmallVector<operand> operands = map_to_vector(uses, [&](OpOperand* each) { return access_to(*each); });
    if (const node_id made = captured.empty() && !at.is_fixed ? describe_subset(op, at, operands) : node_id{}) {
      define(op->getResult(0), made);
      return made;
    }
    if (isa<tensor::CollapseShapeOp>(op)) operands[0].reads = false;  // It may copy, which a reshape allows for.
    mark_elementwise(op, uses, operands);
    for (OpOperand* each : captured) operands.push_back({tensor(each->get()), tag(each)});
    const tensor_program::results made = program_.operation(at, operands);
    for (const Value each : tensors_in(op->getResults())) define(each, describe_result(each, uses, made));
    if (returns_memref(op)) append_range(exposed, made.values);
    if (auto size = dyn_cast<ShapedDimOpInterface>(op);
        size && isa<RankedTensorType>(size.getShapedValue().getType())) {
      const hoplite::dims& sizes = program_.sizes(operands[0].tensor);
      const auto dim = static_cast<std::size_t>(getConstantIntValue(size.getDimension()).value_or(-1));
      if (dim < sizes.size()) indices_.define(op->getResult(0), sizes[dim]);
    }
    return made.operation;
  }

  node_id constant(const site& at) { return program_.allocate({at.name}, {}, tensor_program::contents::constant); }

  const bufferization::OneShotAnalysisState& state_;
  function_summaries& callees_;
  tensor_program program_;
  indices indices_;
  function_plan made_;

 private:
  /// None unless the operation is just a slice or an insertion.
  node_id describe_subset(Operation* op, const site& at, ArrayRef<operand> operands) {
    if (op->getNumResults() != 1 || !is_tensor(op->getResult(0)) || !isa<SubsetOpInterface>(op)) return {};
    const bufferization::AliasingOpOperandList aliases = state_.getAliasingOpOperands(op->getResult(0));
    if (aliases.getNumAliases() != 1 || !aliases.begin()->isDefinite || !state_.isWritable(op->getResult(0))) return {};
    OpOperand& base = *aliases.begin()->opOperand;
    auto insertion = dyn_cast<SubsetInsertionOpInterface>(op);
    if (insertion && operands.size() == 2 && base == insertion.getDestinationOperand()) {
      const std::size_t into = base == *tensor_operands(op)[0] ? 0 : 1;
      return operands[1 - into].writes ? node_id{} : describe_insertion(insertion, at, operands[into]);
    }
    if (operands.size() != 1 || operands[0].writes || operands[0].reads) return {};
    operand sliced = operands[0];
    sliced.part = indices_.part_of(base, false, op->getResult(0));
    return sliced.part ? program_.slice(at, sliced) : node_id{};
  }

  void mark_elementwise(Operation* op, ArrayRef<OpOperand*> uses, MutableArrayRef<operand> operands) const {
    SmallVector<OpOperand*> together{nullptr};
    for (const auto [use, each] : zip(uses, operands)) {
      if (each.writes) together.push_back(use);
    }
    for (const auto [use, each] : zip(uses, operands)) {
      together[0] = use;
      each.is_elementwise =
          together.size() > 1 && !each.writes &&
          cast<bufferization::BufferizableOpInterface>(op).bufferizesToElementwiseAccess(state_, together);
    }
  }

  node_id describe_result(Value result, ArrayRef<OpOperand*> uses, const tensor_program::results& made) {
    Operation* op = result.getDefiningOp();
    const site at{op->getName().getStringRef(), {&made.operation, 1}};
    if (isa<tensor::ExpandShapeOp, tensor::CollapseShapeOp, tensor::ReshapeOp>(op) && state_.isWritable(result))
      return program_.reshape(at, made.values[0], sizes_of(result));
    const bufferization::AliasingOpOperandList aliases = state_.getAliasingOpOperands(result);
    tensors sources;
    for (const bufferization::AliasingOpOperand& each : aliases) {
      if (each.opOperand->getOwner() != op) throw unmodelled(op, "returns a tensor of its region");
      sources.push_back(made.values[static_cast<std::size_t>(find(uses, each.opOperand) - uses.begin())]);
    }
    if (!state_.isWritable(result)) {
      if (!state_.getOptions().dynCastBufferizableOp(op)) sources = made.values;
      if (sources.empty()) return program_.allocate(at, sizes_of(result), tensor_program::contents::constant);
      sources.push_back(constant(at));
    } else if (sources.empty()) {
      using enum tensor_program::contents;
      return program_.allocate(at, sizes_of(result), state_.bufferizesToMemoryWrite(result) ? defined : undefined);
    } else if (const auto only = *aliases.begin();
               sources.size() == 1 && only.isDefinite && only.relation == bufferization::BufferRelation::Equivalent) {
      const auto from = cast<TensorType>(only.opOperand->get().getType());
      const auto to = cast<TensorType>(result.getType());
      if (from.hasRank() != to.hasRank()) return program_.reshape(at, sources[0], sizes_of(result));
      if (isa<CastOpInterface>(op) || !to.hasRank() || from.getShape() == to.getShape()) return same_as(at, sources[0]);
    }
    return program_.any_of(at, sources, sizes_of(result));
  }

  /// Each of MLIR's values has a name of its own.
  node_id same_as(const site& at, node_id tensor) {
    return made_.values.contains(tensor.index) ? program_.reshape(at, tensor, program_.sizes(tensor)) : tensor;
  }

  node_id describe_call(Operation* op, const site& at, const function_summary& callee,
                        SmallVectorImpl<node_id>& exposed) {
    SmallVector<operand> operands;
    for (const auto [use, does] : zip_equal(tensor_operands(op), callee.arguments))
      operands.push_back({tensor(use->get()), tag(use), does.is_read, does.is_written});
    const tensor_program::results made = program_.operation(at, operands);
    if (returns_memref(op) && callee.exposes_buffers) append_range(exposed, made.values);
    DenseMap<std::uint32_t, tensors> groups;
    for (const auto [does, value] : zip(callee.arguments, made.values)) groups[does.group].push_back(value);

    const site then{at.name, {&made.operation, 1}};
    for (const auto [result, is, argument] :
         zip_equal(tensors_in(op->getResults()), callee.results, callee.returned_arguments)) {
      tensors& group = groups[is.group];
      if (argument) {
        const node_id given = made.values[*argument];
        const bool is_alike = tensor_operands(op)[*argument]->get().getType() == result.getType();
        define(result, program_.reshape(then, given, is_alike ? program_.sizes(given) : sizes_of(result)));
        continue;
      }
      if (is.may_be_constant) group.push_back(constant(at));
      group = {group.empty() ? program_.allocate(then, sizes_of(result), tensor_program::contents::defined)
                             : program_.any_of(then, group, sizes_of(result))};
      define(result, group[0]);
    }
    return made.operation;
  }
};

}  // namespace hoplite_mlir
