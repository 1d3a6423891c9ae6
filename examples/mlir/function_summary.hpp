// What is known of a function: its plan, and what callers are told, whichever analysis has seen it.
#pragma once

#include <hoplite/passes/reinplace/tensor_program.hpp>
#include <stdexcept>

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace hoplite_mlir {

using namespace mlir;
using llvm::enumerate, llvm::all_of, llvm::any_of, llvm::none_of, llvm::find, llvm::find_if, llvm::is_contained,
    llvm::zip, llvm::zip_equal;

inline bool is_tensor(Value value) { return isa<TensorType>(value.getType()); }
inline bool returns_memref(Operation* op) { return any_of(op->getResultTypes(), llvm::IsaPred<BaseMemRefType>); }
inline SmallVector<Value> tensors_in(ValueRange values) {
  return to_vector(llvm::make_filter_range(values, is_tensor));
}

/// Positions count tensors only.
struct function_summary {
  using boundary = hoplite::buffer_plan::boundary;

  std::vector<boundary> arguments;
  std::vector<boundary> results;
  std::vector<std::optional<std::uint32_t>> returned_arguments;
  bool has_effect = true;
  bool exposes_buffers = true;  ///< a memref that it returns may be a tensor's
};

class function_summaries {
 public:
  func::FuncOp callee(func::CallOp call) {
    return symbols_.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  }

  /// A function that has not been analysed may do anything with its arguments, unless they say otherwise.
  const function_summary& operator[](func::FuncOp function) {
    const auto [entry, is_new] = known_.try_emplace(function);
    function_summary& worst = entry->second;
    if (!is_new) return worst;
    for (const auto [i, type] : enumerate(function.getArgumentTypes())) {
      const auto access = function.getArgAttrOfType<StringAttr>(static_cast<unsigned>(i), "bufferization.access");
      const auto may = [&](StringRef act) {
        return !function.isExternal() || !access || access.strref().contains(act);
      };
      if (isa<TensorType>(type)) worst.arguments.push_back({0, may("read"), may("write")});
    }
    const auto count = static_cast<std::size_t>(count_if(function.getResultTypes(), llvm::IsaPred<TensorType>));
    worst.results.resize(count, {.may_be_constant = true});
    worst.returned_arguments.resize(count);
    return worst;
  }

  void set(Operation* function, function_summary found) { known_[function] = std::move(found); }

 private:
  SymbolTableCollection symbols_;
  std::unordered_map<Operation*, function_summary> known_;
};

/// A plan, and the ways from its names to MLIR's.
struct function_plan {
  hoplite::buffer_plan plan;
  DenseMap<Value, hoplite::node_id> tensors;
  DenseMap<std::uint32_t, Value> values;
  DenseMap<std::uint32_t, Operation*> operations;
  std::vector<OpOperand*> uses;           ///< by tag
  DenseSet<OpOperand*> given_to_regions;  ///< a branch's operands, which are described as uses in its regions
  bool has_effect = false;
  bool exposes_buffers = false;
};

/// The function goes to One-Shot Analysis, for this reason.
struct unmodelled : std::runtime_error {
  unmodelled(Operation* op, const Twine& why)
      : std::runtime_error((op->getName().getStringRef() + " " + why).str()), where(op->getLoc()) {}

  Location where;
};

}  // namespace hoplite_mlir
