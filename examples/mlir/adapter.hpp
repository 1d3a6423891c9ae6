// Describes one function to hoplite, as far as MLIR's interfaces tell what its operations do.
#pragma once

#include "accesses.hpp"
#include "control_flow.hpp"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetOperations.h"
#include "mlir/Transforms/RegionUtils.h"

namespace hoplite_mlir {

class adapter : access_adapter {
 public:
  using access_adapter::access_adapter;

  /// Throws `unmodelled`, or `hoplite::error` if an operand that must be in place can't be.
  function_plan run(FunctionOpInterface function) {
    function->walk([&](Operation* op) { survey(op); });
    if (unrestricted_ != nullptr) throw unmodelled(unrestricted_, "lacks `restrict`, and so may alias anything");
    if (!function.getFunctionBody().hasOneBlock()) throw unmodelled(function, "has several blocks");
    Block& body = function.front();
    for (const Value each : tensors_in(body.getArguments())) {
      const std::string name = "argument " + std::to_string(cast<BlockArgument>(each).getArgNumber());
      define(each, program_.argument(sizes_of(each), state_.isWritable(each), name));
    }
    describe_block(body);
    SmallVector<operand> returned;
    for (OpOperand* each : tensor_operands(&body.back())) returned.push_back({tensor(each->get()), tag(each)});
    made_.plan = program_.plan(returned);
    made_.has_effect = any_of(body, [&](Operation& op) { return has_effect_.contains(&op); });
    made_.exposes_buffers = exposes_buffers_.contains(function);
    return std::move(made_);
  }

 private:
  /// Visits an operation after those inside it.
  void survey(Operation* op) {
    if (auto wrapper = dyn_cast<bufferization::ToTensorOp>(op); wrapper && !wrapper.getRestrict() && !op->use_empty())
      unrestricted_ = op;
    auto effects = dyn_cast<MemoryEffectOpInterface>(op);
    const function_summary* callee = callee_of(op);
    const bool is_harmless = op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
                             isa<bufferization::AllocTensorOp, tensor::ParallelInsertSliceOp>(op);
    if (callee != nullptr ? callee->has_effect : effects ? !effects.hasNoEffect() : !is_harmless)
      has_effect_.insert(op);
    if (has_effect_.contains(op)) has_effect_.insert(op->getParentOp());
    const bool may_expose = returns_memref(op) && op->getNumRegions() == 0 && any_of(op->getOperands(), is_tensor);
    if (callee != nullptr && callee->exposes_buffers && returns_memref(op)) exposes_buffers_.insert(op);
    if (exposes_buffers_.contains(op) || (callee == nullptr && may_expose)) exposes_buffers_.insert(op->getParentOp());
    if (holds_tensors_.contains(op) || bufferization::hasTensorSemantics(op)) holds_tensors_.insert(op->getParentOp());
  }

  /// Leaves the terminator out, and returns its tensors.
  tensors describe_block(Block& block) {
    SmallVector<node_id> exposed;
    for (Operation& op : drop_end(block)) describe(&op, has_effect_.contains(&op), exposed);
    // The program may go on using a buffer that it has been given.
    if (!exposed.empty()) program_.any_of({"a memref of it", {}, true}, exposed, {});
    tensors yielded;
    for (const Value each : tensors_in(block.back().getOperands())) yielded.push_back(tensor(each));
    return yielded;
  }

  void describe(Operation* op, bool is_fixed, SmallVectorImpl<node_id>& exposed) {
    indices_.note(op);
    if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) indices_.note_counters(loop);
    const bool holds_tensors = holds_tensors_.contains(op);
    if (holds_tensors && any_of(op->getRegions(), [](Region& each) { return !each.empty() && !each.hasOneBlock(); }))
      throw unmodelled(op, "has a region of several blocks");
    const control kind = holds_tensors ? control_of(op, state_) : control::unknown;

    SmallVector<node_id> after;
    SmallVector<OpOperand*> captured;
    for (const Value each : op->getOperands()) wait_for(each, after);
    if (kind == control::unknown) {
      visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand* use) {
        is_tensor(use->get()) ? captured.push_back(use) : wait_for(use->get(), after);
      });
      for (Region& region : op->getRegions()) {
        if (holds_tensors && !region.empty()) after.push_back(describe_unknown_region(region));
      }
    }
    const site at{op->getName().getStringRef(), after, is_fixed};
    const node_id made =
        kind == control::unknown ? describe_access(op, at, captured, exposed) : describe_control(op, kind, at);
    made_.operations[made.index] = op;
    ids_[op] = made;
    if (returns_memref(op) && exposes_buffers_.contains(op)) expose_tensors_of(op, exposed);
  }

  /// A memref that leaves a region or a callee may be the buffer of any tensor that it sees.
  void expose_tensors_of(Operation* op, SmallVectorImpl<node_id>& exposed) const {
    const auto expose = [&](Value each) { is_tensor(each) ? exposed.push_back(tensor(each)) : void(); };
    llvm::for_each(op->getResults(), expose);
    if (op->getNumRegions() > 0) llvm::for_each(op->getOperands(), expose);
    visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand* use) { expose(use->get()); });
  }

  void wait_for(Value value, SmallVectorImpl<node_id>& after) const {
    if (is_tensor(value) || isa<BlockArgument>(value)) return;
    const node_id maker = ids_.lookup(value.getDefiningOp());
    if (maker) after.push_back(maker);
  }

  /// It may run at any time and any number of times, so it writes nothing that it doesn't allocate.
  node_id describe_unknown_region(Region& region) {
    const site at{region.getParentOp()->getName().getStringRef()};
    const auto body = [&](arguments) {
      for (const Value each : tensors_in(region.getArguments()))
        define(each, program_.allocate(at, sizes_of(each), tensor_program::contents::constant));
      if (region.front().empty()) return tensors{};
      describe_block(region.front());
      SmallVector<node_id> exposed;
      describe(&region.front().back(), true, exposed);
      return tensors{};
    };
    return program_.parallel_loop(at, {}, body).operation;
  }

  node_id describe_control(Operation* op, control kind, const site& at) {
    const auto enter = [&](Region& region, arguments given) {
      for (const auto [value, id] : zip_equal(tensors_in(region.getArguments()), given)) {
        const bool is_writable = state_.isWritable(value);
        define(value, is_writable ? id : program_.any_of({at.name}, std::array{id, constant(at)}, program_.sizes(id)));
      }
      tensors yielded = describe_block(region.front());
      // What a terminator hands on must be there by the time that the operation ends.
      SmallVector<node_id> after;
      for (const Value each : region.front().back().getOperands()) wait_for(each, after);
      if (!after.empty()) program_.operation({at.name, after}, {});
      auto combiner = dyn_cast<ParallelCombiningOpInterface>(region.front().back());
      return combiner ? describe_insertions(combiner, region) : yielded;
    };
    const auto head = [&](arguments given) { return enter(op->getRegion(0), given); };
    const auto tail = [&](arguments given) { return enter(op->getRegions().back(), given); };
    SmallVector<tensor_program::carry> carries;
    for (OpOperand* each : tensor_operands(op))
      carries.push_back({tensor(each->get()), tag(each), sizes_of(each->get()), !surely_runs(op)});
    if (kind == control::branch) llvm::set_union(made_.given_to_regions, tensor_operands(op));

    auto branching = dyn_cast<RegionBranchOpInterface>(op);
    const region_set ways = kind != control::branch ? region_set{}
                            : branching             ? successors(branching, nullptr)
                                                    : region_set{&op->getRegion(0)};
    const auto way = [&](std::size_t i) {
      tensors given;
      for (const auto& each : carries)
        given.push_back(program_.reshape({at.name}, each.tensor, program_.sizes(each.tensor)));
      return ways[i] != nullptr && !ways[i]->empty() ? enter(*ways[i], given) : given;
    };
    const tensor_program::results made = kind == control::branch       ? program_.branch(at, ways.size(), way)
                                         : kind == control::loop       ? program_.loop(at, carries, head)
                                         : kind == control::while_loop ? program_.while_loop(at, carries, head, tail)
                                                                       : program_.parallel_loop(at, carries, head);
    define(op->getResults(), made.values);
    return made.operation;
  }

  static bool surely_runs(Operation* op) {
    auto loop = dyn_cast<LoopLikeOpInterface>(op);
    if (!loop || !loop.getSingleLowerBound() || !loop.getSingleUpperBound()) return false;
    const std::optional<std::int64_t> start = getConstantIntValue(*loop.getSingleLowerBound());
    const std::optional<std::int64_t> end = getConstantIntValue(*loop.getSingleUpperBound());
    return start && end && *start < *end;
  }

  /// Each insertion writes the loop's own buffer, and so works on the last one's result.
  tensors describe_insertions(ParallelCombiningOpInterface combiner, Region& body) {
    llvm::MapVector<Value, node_id> latest;
    for (const Value each : tensors_in(body.getArguments())) latest[each] = tensor(each);
    for (Operation& op : combiner.getYieldingOps()) {
      auto insertion = dyn_cast<SubsetInsertionOpInterface>(op);
      OpOperand* into = insertion ? &insertion.getDestinationOperand() : nullptr;
      if (into == nullptr || !latest.count(into->get())) throw unmodelled(&op, "is no insertion into a shared tensor");
      SmallVector<node_id> after;
      for (const Value each : op.getOperands()) wait_for(each, after);
      operand written = access_to(*into);
      written.tensor = latest[into->get()];
      written.must_be_in_place = true;
      const node_id made = describe_insertion(insertion, {op.getName().getStringRef(), after, true}, written);
      if (!made) throw unmodelled(&op, "doesn't say which part it replaces");
      made_.operations[made.index] = &op;
      latest[into->get()] = made;
    }
    const auto results = make_second_range(latest);
    return {results.begin(), results.end()};
  }

  Operation* unrestricted_ = nullptr;
  DenseMap<Operation*, node_id> ids_;
  DenseSet<Operation*> has_effect_;
  DenseSet<Operation*> holds_tensors_;    ///< in its regions
  DenseSet<Operation*> exposes_buffers_;  ///< its regions or its callee get a tensor's buffer as a memref
};

}  // namespace hoplite_mlir
