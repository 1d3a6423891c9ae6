// Tells from MLIR's interfaces how an operation runs its regions.
#pragma once

#include "function_summary.hpp"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "mlir/Interfaces/ParallelCombiningOpInterface.h"

namespace hoplite_mlir {

/// In each but `unknown`, every edge hands all of its source's tensors, in order, to those of its target.
enum class control : std::uint8_t { unknown, branch, loop, while_loop, parallel_loop };

/// Null stands for the operation itself.
using region_set = SmallVector<Region*, 2>;

inline region_set successors(RegionBranchOpInterface op, Region* from) {
  Operation* source = from != nullptr ? &from->front().back() : op.getOperation();
  auto terminator = dyn_cast<RegionBranchTerminatorOpInterface>(source);
  SmallVector<RegionSuccessor> edges;
  op.getSuccessorRegions(from != nullptr ? RegionBranchPoint(from) : RegionBranchPoint::parent(), edges);
  region_set targets;
  for (const RegionSuccessor& edge : edges) {
    const ValueRange given = from == nullptr ? op.getEntrySuccessorOperands(edge)
                             : terminator    ? terminator.getSuccessorOperands(edge)
                                             : ValueRange();
    const ValueRange wanted = edge.isParent() ? ValueRange(op->getResults()) : edge.getSuccessor()->getArguments();
    if (tensors_in(given) != tensors_in(source->getOperands()) ||
        tensors_in(edge.getSuccessorInputs()) != tensors_in(wanted) ||
        tensors_in(given).size() != tensors_in(wanted).size())
      throw unmodelled(op, "hands only some of its tensors on to a region or a result");
    targets.push_back(edge.getSuccessor());
  }
  return targets;
}

inline control control_of_branching(RegionBranchOpInterface op, const bufferization::AnalysisState& state) {
  const auto leads_only_to = [&](Region* from, const region_set& allowed) {
    return all_of(successors(op, from), [&](Region* to) { return is_contained(allowed, to); });
  };
  const auto ends = [&](Region& region) { return region.empty() || leads_only_to(&region, {nullptr}); };
  if (all_of(op->getRegions(), ends)) return control::branch;

  // A loop whose result is its operand's buffer whatever it yields must store what it yields there.
  const auto operands = op->getOpOperands();
  OpOperand* first = find_if(operands, [](OpOperand& each) { return is_tensor(each.get()); });
  if (first != operands.end() && any_of(state.getAliasingValues(*first), [](auto alias) { return alias.isDefinite; }))
    throw unmodelled(op, "writes its carries itself");
  Region* head = &op->getRegion(0);
  Region* tail = &op->getRegions().back();
  if (head == tail && leads_only_to(nullptr, {head, nullptr}) && leads_only_to(head, {head, nullptr}))
    return control::loop;
  if (op->getNumRegions() == 2 && leads_only_to(nullptr, {head}) && leads_only_to(head, {tail, nullptr}) &&
      leads_only_to(tail, {head}))
    return control::while_loop;
  throw unmodelled(op, "is neither a branch nor a loop of one or two regions");
}

/// Each region is empty, or has one block.
inline control control_of(Operation* op, const bufferization::AnalysisState& state) {
  auto bufferizable = state.getOptions().dynCastBufferizableOp(op);
  if (!bufferizable || op->getRegion(0).empty() || op->getRegion(0).front().empty()) return control::unknown;
  Block& block = op->getRegion(0).front();
  if (isa<LoopLikeOpInterface>(op) && isa<ParallelCombiningOpInterface>(block.back())) return control::parallel_loop;
  if (auto branching = dyn_cast<RegionBranchOpInterface>(op)) {
    const control found = control_of_branching(branching, state);
    return found == control::loop && bufferizable.isParallelRegion(0) ? control::parallel_loop : found;
  }
  // As in vector.mask: one region, which runs once and yields the results.
  const SmallVector<Value> results = tensors_in(op->getResults());
  const SmallVector<Value> yielded = tensors_in(block.back().getOperands());
  const auto is_yielded = [&](Value result, Value source) {
    const bufferization::AliasingOpOperandList aliases = state.getAliasingOpOperands(result);
    return aliases.getNumAliases() == 1 && aliases.begin()->opOperand->get() == source &&
           aliases.begin()->opOperand->getOwner() == &block.back() &&
           aliases.begin()->relation == bufferization::BufferRelation::Equivalent;
  };
  const bool wraps = op->getNumRegions() == 1 && !bufferizable.isRepetitiveRegion(0) && !results.empty() &&
                     none_of(op->getOperands(), is_tensor) && none_of(block.getArguments(), is_tensor) &&
                     std::equal(results.begin(), results.end(), yielded.begin(), yielded.end(), is_yielded);
  return wraps ? control::branch : control::unknown;
}

}  // namespace hoplite_mlir
