// Runs a plan. Each operator's own shape rule, given this call's concrete types, says what its result looks like.
#pragma once

#include "arena.hpp"
#include "launch_queue.hpp"

namespace jit {

class machine {
 public:
  machine(const hoplite::graph& g, const hoplite::op_table& ops, const plan& steps, const arena& memory, device& on,
          std::span<const std::unique_ptr<loaded_kernel>> kernels)
      : g_(g),
        ops_(ops),
        plan_(steps),
        arena_(memory),
        device_(on),
        kernels_(kernels),
        queue_(on, kernels),
        values_(g.node_limit()) {}

  /// Enqueues all the work on the device, and returns the outputs.
  std::vector<value> run(std::vector<value> inputs);

 private:
  using arguments = hoplite::argument_span;
  struct inferred {
    hoplite::value_type type;
    bool is_view;
  };

  std::vector<value> run_body(body_id body, std::vector<value> inputs);
  /// Of the call in hand: the subgraph with the layout at this position.
  std::vector<value> run_subgraph(std::size_t position, body_id body, std::vector<value> inputs);
  value run_step(const step& each);
  inferred infer(const hoplite::op_info& op, arguments given) const;
  value value_of(const hoplite::argument& given) const;
  std::vector<value> values_of(const hoplite::argument& list) const;
  value new_result(const hoplite::tensor_type& type, std::int64_t item = arena::whole);
  value result_for(const hoplite::op_info& op, arguments given);
  std::int64_t read_integer(const value& held);

  value run_view(const hoplite::op_info& op, arguments given);
  value run_scatter(const hoplite::op_info& op, arguments given, node_id node);
  value run_cat(const hoplite::op_info& op, arguments given);
  value run_copy_list(const hoplite::op_info& op, arguments given);
  value run_index_put(const hoplite::op_info& op, arguments given);
  value run_index(const hoplite::op_info& op, arguments given);
  value run_flip(const hoplite::op_info& op, arguments given);
  value run_sum(const hoplite::op_info& op, arguments given, std::size_t kernel);

  value run_while_loop(arguments given);
  value run_map(arguments given);
  value run_scan(arguments given, std::size_t kernel);
  value run_foreach(arguments given);

  const hoplite::graph& g_;
  const hoplite::op_table& ops_;
  const plan& plan_;
  const arena& arena_;
  device& device_;
  std::span<const std::unique_ptr<loaded_kernel>> kernels_;
  launch_queue queue_;
  std::vector<value> values_;
  bool in_foreach_ = false;
  std::size_t frame_ = 0;
  node_id call_;
  /// The storages that the running loops' trips started with.
  std::vector<const std::byte*> carries_;
};

}  // namespace jit
