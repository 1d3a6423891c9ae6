// Runs a higher-order operator by its subgraphs' layouts.
#pragma once

#include <hoplite/ir/ir_index.hpp>
#include <hoplite/ops/detail/held_results.hpp>
#include <hoplite/ops/subgraph_binding.hpp>
#include <hoplite/passes/verify/detail/computing.hpp>

namespace hoplite::detail::verifying {

inline constexpr std::size_t most_trips = 3;
inline constexpr std::size_t most_branches = 31;

/// A bit for each branch or trip count of one call: those there are, and those that some trial took.
struct ways {
  unsigned possible = 0;
  unsigned taken = 0;
};

class control_flow {
 public:
  using body_runner = function_ref<value(body_id, const std::vector<value>&)>;

  control_flow(machine& run, const call& at, const ir_index& index, body_runner run_body)
      : run_(run), at_(at), index_(index), run_body_(run_body), bindings_(bind_subgraphs(at.op, at.arguments)) {}

  value run() {
    if (bindings_.empty() || std::any_of(bindings_.begin(), bindings_.end(), is_internal)) return summarize();
    const runs how = bindings_[0].layout->runs;
    for (const subgraph_binding& binding : bindings_) {
      if (binding.layout->runs != how) return run_.stop(halt::cannot_tell, "its subgraphs run in different ways");
      for (const bound_input& input : binding.inputs) {
        if (input.kind == slot_kind::carry) carries_.emplace(input.operand, at_.operands[*input.operand]);
      }
    }
    if (at_.op.has_effect) run_.effects.push_back({mix(controls(), at_.op.id.index), run_.node});
    if (how == runs::one_of) return branch();
    if (how == runs::once && bindings_.size() == 1 && carries_.empty()) return enter(bindings_[0], 0);
    if (how == runs::repeatedly || how == runs::in_parallel) {
      loop();
    } else {
      sweep(how == runs::once ? 1 : row_count());
    }
    return run_.running() ? results() : value{};
  }

  ways went;

 private:
  /// Whether the operator calls the subgraph at points of its own, which no layout tells.
  static bool is_internal(const subgraph_binding& binding) {
    const auto hidden = [](const slot& each) {
      return each.kind == slot_kind::internal || (each.kind >= slot_kind::shard && each.kind <= slot_kind::index);
    };
    return std::any_of(binding.layout->results.begin(), binding.layout->results.end(), hidden) ||
           std::any_of(binding.layout->inputs.begin(), binding.layout->inputs.end(), hidden);
  }

  /// One run on made-up points stands for the subgraph, and the operator is then like any other.
  value summarize() {
    fingerprint bodies = 0;
    for (const subgraph_binding& binding : bindings_) bodies = mix(bodies, enter(binding, 0).digest());
    return run_.running() ? computation(run_, at_, bodies).run() : value{};
  }

  /// The arguments that reach no subgraph, such as a predicate.
  fingerprint controls() const {
    fingerprint digest = 0;
    for (std::size_t i = 0; i < at_.arguments.size(); ++i) {
      bool bound = at_.op.unkeyed[i] || at_.op.parameters[i].name == at_.op.def.lists_writes_in;
      for (const subgraph_binding& binding : bindings_) {
        for (const slot& each : binding.layout->inputs) bound = bound || each.argument == at_.op.parameters[i].name;
      }
      if (!bound) digest = mix(digest, at_.operands[at_.arguments[i]].digest());
    }
    return digest;
  }

  value branch() {
    if (bindings_.size() > most_branches) return run_.stop(halt::cannot_tell, "it has too many branches to try");
    const std::size_t way = run_.choose(controls(), bindings_.size());
    went = {(1U << bindings_.size()) - 1, 1U << way};
    return enter(bindings_[way], 0);
  }

  /// Each verdict is drawn from what the predicate computed, at odds that make all trip counts equally likely.
  void loop() {
    const auto tests = [](const subgraph_binding& binding) {
      return std::any_of(binding.layout->results.begin(), binding.layout->results.end(),
                         [](const slot& each) { return each.kind == slot_kind::predicate; });
    };
    const bool has_test = std::any_of(bindings_.begin(), bindings_.end(), tests);
    std::size_t trip = 0;
    const auto ends = [&](fingerprint test) { return run_.choose(mix(test, trip), most_trips + 1 - trip) == 0; };
    for (bool done = false; !done && run_.running(); trip += done ? 0 : 1) {
      done = !has_test && ends(controls());
      for (std::size_t i = 0; i < bindings_.size() && !done; ++i) {
        const std::optional<fingerprint> test = step(bindings_[i], 0);
        done = test && ends(*test);
      }
    }
    went = {(2U << most_trips) - 1, 1U << std::min(trip, most_trips)};
    if (trip == 0) skip_loop();
  }

  void skip_loop() {
    run_.skipped_loop = true;
    if (!run_.idle_loops_copy) return;
    for (auto& entry : carries_) {
      if (!entry.second.tensor) continue;
      const tensor& carry = *entry.second.tensor;
      layout cloned = carry.made_dense();
      // A clone of a dense tensor keeps even the strides of dimensions of size 1.
      if (carry.same_strides(cloned)) cloned.strides = carry.strides;
      const tensor copy = run_.fresh(cloned);
      copy.memory->has_guessed_strides = carry.memory->has_guessed_strides;
      run_.move(copy, carry);
      entry.second = value::of(copy);
    }
  }

  std::int64_t row_count() {
    std::optional<std::int64_t> rows;
    for (const bound_input& input : bindings_[0].inputs) {
      if (input.kind != slot_kind::slice && input.kind != slot_kind::accumulated) continue;
      const tensor* whole = at_.operands.tensor_at(*input.operand);
      if (whole == nullptr || whole->sizes.empty() || whole->sizes[0] != rows.value_or(whole->sizes[0])) {
        run_.stop(halt::cannot_run, "its operands don't all have the same number of rows");
        return 0;
      }
      rows = whole->sizes[0];
    }
    if (rows == 0) skip_loop();
    return rows.value_or(1);
  }

  void sweep(std::int64_t rows) {
    for (std::int64_t row = 0; row < rows && run_.running(); ++row) {
      for (const subgraph_binding& binding : bindings_) {
        if (row > 0 || !start_accumulating(binding)) step(binding, row);
      }
    }
  }

  /// An inclusive scan's first result is the first row itself.
  bool start_accumulating(const subgraph_binding& binding) {
    for (const bound_input& input : binding.inputs) {
      if (input.kind != slot_kind::accumulated || !accumulators_.emplace(input.operand, stacks_.size()).second)
        continue;
      const std::size_t position = stacks_.size();
      stacks_[position].push_back(snapshot(row_of(*input.operand, 0)));
    }
    return !accumulators_.empty();
  }

  value row_of(const argument& operand, std::int64_t row) {
    const tensor* whole = at_.operands.tensor_at(operand);
    if (whole == nullptr || whole->sizes.empty() || row >= whole->sizes[0]) {
      return run_.stop(halt::cannot_run, "an operand has no row ", row);
    }
    return value::of(row_of(*whole, row));
  }

  static tensor row_of(tensor whole, std::int64_t row) {
    whole.offset += row * whole.strides[0];
    whole.sizes.erase(whole.sizes.begin());
    whole.strides.erase(whole.strides.begin());
    return whole;
  }

  value made_up(const bound_input& input, node_id parameter, std::size_t position) {
    const bool is_part = input.kind == slot_kind::shard;
    const fingerprint subject = mix(is_part ? at_.operands[*input.operand].digest() : 0, position);
    const value_type& type = index_.type(parameter);
    const std::optional<layout> shape = type.is_tensor() ? at_.symbols.evaluate(type.tensor()) : std::nullopt;
    return shape ? value::of(run_.invent(*shape, subject)) : value::opaque(subject);
  }

  value enter(const subgraph_binding& binding, std::int64_t row) {
    const std::span<const node_id> parameters = index_.inputs(binding.body());
    if (parameters.size() != binding.inputs.size()) {
      return run_.stop(halt::cannot_run, "a subgraph takes ", parameters.size(), " inputs, not ",
                       binding.inputs.size());
    }
    std::vector<value> inputs;
    auto waiting = accumulators_;
    for (const bound_input& input : binding.inputs) {
      if (input.kind >= slot_kind::shard) {
        inputs.push_back(made_up(input, parameters[inputs.size()], inputs.size()));
      } else if (input.kind == slot_kind::accumulated && waiting.erase(input.operand) > 0) {
        inputs.push_back(value::of(stacks_[accumulators_[input.operand]].back()));
      } else if (input.kind == slot_kind::slice || input.kind == slot_kind::accumulated) {
        inputs.push_back(row_of(*input.operand, row));
      } else {
        inputs.push_back(carries_.contains(input.operand) ? carries_[input.operand] : at_.operands[*input.operand]);
      }
    }
    return run_.running() ? run_body_(binding.body(), inputs) : value{};
  }

  /// Runs the subgraph once and hands its outputs on. Returns the digest of its predicate, if it has one.
  std::optional<fingerprint> step(const subgraph_binding& binding, std::int64_t row) {
    const std::vector<value> outputs = enter(binding, row).elements();
    const auto bound = binding.results(at_.op, outputs.size());
    if (bound.size() != outputs.size()) {
      run_.stop(halt::cannot_run, "a subgraph returns ", outputs.size(), " values, not ", bound.size());
    }
    std::optional<fingerprint> test;
    for (std::size_t i = 0; i < bound.size() && run_.running(); ++i) {
      const slot_kind kind = bound[i].kind;
      if (bound[i].input != op_info::absent) carries_[binding.inputs[bound[i].input].operand] = outputs[i];
      if (kind == slot_kind::predicate) test = outputs[i].digest();
      if (kind == slot_kind::forwarded) forwarded_[bound[i].result] = outputs[i];
      if ((kind == slot_kind::stacked || kind == slot_kind::stacked_carry) && outputs[i].kind != value_kind::none) {
        const bool is_held = outputs[i].tensor && holds_results(*binding.layout);
        stacks_[bound[i].result].push_back(is_held ? *outputs[i].tensor : snapshot(outputs[i]));
      }
    }
    return test;
  }

  /// Keeps one step's result from later writes.
  tensor snapshot(const value& held) {
    if (!held.tensor) return run_.invent({dtype::i64}, held.digest());
    layout shape = *held.tensor;
    shape.make_contiguous();
    tensor copy = run_.fresh(shape);
    run_.move(copy, *held.tensor);
    return copy;
  }

  value stack(const std::vector<tensor>& rows, const value_type& declared) {
    const auto said = declared.is_tensor() ? at_.symbols.evaluate(declared.tensor()) : std::nullopt;
    if (rows.empty()) return said && said->count() == 0 ? value::of(run_.fresh(*said)) : value{};
    layout shape = rows[0];
    shape.sizes.insert(shape.sizes.begin(), static_cast<std::int64_t>(rows.size()));
    shape.make_contiguous();
    if (said && said->sizes == shape.sizes) shape.strides = said->strides;
    const tensor all = run_.fresh(shape);
    for (std::size_t i = 0; i < rows.size(); ++i) run_.move(row_of(all, static_cast<std::int64_t>(i)), rows[i]);
    run_.bytes_written += shape.count() * shape.width();
    return value::of(all);
  }

  value results() {
    std::vector<value> all;
    for (const subgraph_binding& binding : bindings_) {
      for (const bound_result& bound : binding.results(at_.op, elements_of(index_.outputs(binding.body())).size())) {
        if (bound.result == op_info::absent) continue;
        all.resize(std::max(all.size(), bound.result + 1));
        const value carried = bound.input == op_info::absent ? value{} : carries_[binding.inputs[bound.input].operand];
        std::vector<tensor>& rows = stacks_[bound.result];
        if (bound.kind == slot_kind::stacked_carry && rows.empty()) rows.push_back(snapshot(carried));
        all[bound.result] = bound.kind == slot_kind::carry ? carried
                            : bound.kind == slot_kind::forwarded
                                ? forwarded_[bound.result]
                                : stack(rows, element_type(at_.declared, bound.result));
      }
    }
    return value::of(std::move(all));
  }

  machine& run_;
  const call& at_;
  const ir_index& index_;
  body_runner run_body_;
  small_vector<subgraph_binding, 2> bindings_;
  std::map<const argument*, value> carries_;
  std::map<const argument*, std::size_t> accumulators_;  ///< the result that each one's running value is
  std::map<std::size_t, std::vector<tensor>> stacks_;
  std::map<std::size_t, value> forwarded_;
};

}  // namespace hoplite::detail::verifying
