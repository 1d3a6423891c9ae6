// Decides how each node runs, fuses element-wise nodes into kernels, and finds where each value dies.
#pragma once

#include <functional>
#include <hoplite/config/compile_options.hpp>
#include <hoplite/ir/graph.hpp>

#include "kernel.hpp"

namespace jit {

using hoplite::body_id;
using hoplite::node_id;

enum class action {
  nothing,
  infer,  ///< Its type is all there is to it: a number, or a tensor that a later kernel computes on the fly.
  getitem,
  item,
  assertion,
  view,
  empty,
  pointwise,
  sum,
  scatter,
  cat,
  copy_list,
  index_put,
  index,
  flip,
  arange,
  cond,
  while_loop,
  map,
  scan,
  foreach,
};

struct step {
  static constexpr std::size_t plain_copy = ~std::size_t{0};

  node_id node;
  action does;
  std::size_t kernel = 0;
  /// What the kernel's inputs and scalars are.
  std::vector<node_id> tensors = {};
  std::vector<node_id> scalars = {};
  /// Values that no later step reads.
  std::vector<node_id> last_uses = {};
};

struct plan {
  /// By body.
  std::vector<std::vector<step>> steps;
  std::vector<kernel> kernels;
  /// For each kernel, the element count of one of its calls.
  std::vector<hoplite::sym> typical_counts;
  /// Whether the host waits for a tensor's value, which rules out a CUDA graph.
  bool reads_back = false;
};

/// The same graph gives the same questions to `fits_in_32_bits`, in the same order. Fails on an unsupported operator.
plan make_plan(const hoplite::graph& g, const hoplite::op_table& ops, const hoplite::compile_options& options,
               const std::function<bool(const hoplite::tensor_type&)>& fits_in_32_bits);

/// The position of the argument that a call writes, if any.
std::optional<std::size_t> written_position(const hoplite::op_info& op);

/// For a sum or mean: whether each dimension of its operand is reduced.
std::vector<bool> reduced_dimensions(const hoplite::op_info& op, hoplite::argument_span arguments, std::size_t rank);

}  // namespace jit
