// Runs both graphs on the same inputs and choices, until they differ or every way has been tried.
#pragma once

#include <numeric>

#include <hoplite/passes/verify/detail/comparison.hpp>
#include <hoplite/passes/verify/types.hpp>

namespace hoplite::detail::verifying {

class trials {
 public:
  trials(const ir_index& before, const ir_index& after, const twin_families& families, const verify_params& params)
      : before_(before),
        after_(after),
        params_(params),
        families_(families),
        limits_{params.max_work, params.max_memory / std::int64_t{sizeof(fingerprint)}},
        inputs_(before.inputs(before.entry())),
        group_(inputs_.size()) {
    const auto checked = [&](std::size_t input) {
      if (input >= inputs_.size()) fail("verify: the facts name input ", input, ", but there are ", inputs_.size());
      return input;
    };
    for (const std::size_t input : params.inputs.donated) checked(input);
    std::iota(group_.begin(), group_.end(), std::size_t{0});
    for (const std::vector<std::size_t>& shared : params.inputs.shared) {
      for (const std::size_t input : shared) {
        const std::size_t joining = group_[checked(input)];
        const std::size_t joined = group_[shared[0]];
        std::replace(group_.begin(), group_.end(), joining, joined);
      }
    }
  }

  verify_result run() {
    const std::size_t count = after_.index.inputs(after_.index.entry()).size();
    if (count != inputs_.size())
      return {verdict::differs, {}, concat("it has ", count, " inputs, not ", inputs_.size())};
    const std::size_t wanted = std::max<std::size_t>(params_.trials, 1);
    verify_result result;
    std::string unrunnable;
    for (std::size_t trial = 0; trial < 8 * wanted && (result.trials < wanted || !tried_every_way()); ++trial) {
      outcome before = execute(before_, trial, false);
      if (before.run.state == halt::cannot_tell) return stopped(verdict::undecided, before_, before, result.trials);
      if (before.run.state == halt::cannot_run) {
        // Sizes and trip counts are made up, so some may break the graph's own assumptions.
        unrunnable = stopped(verdict::undecided, before_, before, 0).message;
      } else if (!limits_.exhausted && !agrees(before, trial, result)) {
        if (!before.run.missized) return result;
        // A rewrite may rely on types, so it owes nothing for sizes at which the original's are untrue.
        unrunnable = before_.index.name(before.run.missized) + " in the original has other sizes than its type says";
        result = {.trials = result.trials};
      }
      if (limits_.exhausted) break;
      if (!before.run.made_choice)
        return result.trials > 0 ? result : verify_result{verdict::undecided, {}, unrunnable};
    }
    if (limits_.exhausted && (result.trials <= most_trips || !tried_every_way())) {
      return {verdict::too_large, {}, "the graphs need more work or memory than is allowed", result.trials};
    }
    return result.trials > 0 ? result : verify_result{verdict::undecided, {}, unrunnable};
  }

  /// Set this before `run` to count such operators' bytes by their index.
  function_ref<bool(const op_info&)> writes_sparsely;
  /// After `run`: the most bytes that the second graph wrote beyond the first in one trial in which every loop ran.
  std::int64_t extra_bytes = interval::lowest;

 private:
  bool tried_every_way() const {
    return std::all_of(before_.choices.begin(), before_.choices.end(),
                       [](const auto& entry) { return entry.second.taken == entry.second.possible; });
  }

  /// Runs the second graph. If that settles the verdict, returns false and leaves it in `result`.
  bool agrees(outcome& before, std::size_t trial, verify_result& result) {
    std::optional<outcome> with_copies;
    if (before.run.skipped_loop) {
      // The original must be right on both kinds of host too, so a race that it has on either is not the rewrite's.
      std::vector<breach>& others = with_copies.emplace(execute(before_, trial, true)).run.breaches;
      before.run.breaches.insert(before.run.breaches.end(), others.begin(), others.end());
      others = before.run.breaches;
    }
    if (limits_.exhausted) return true;
    if (!agrees_once(before, trial, result)) return false;
    if (limits_.exhausted) return true;
    if (with_copies && with_copies->run.running() && !agrees_once(*with_copies, trial, result)) {
      result.message += ", if a loop without a trip returns copies of its carries";
      return false;
    }
    result.trials += limits_.exhausted ? 0 : 1;
    return true;
  }

  bool agrees_once(const outcome& before, std::size_t trial, verify_result& result) {
    const outcome after = execute(after_, trial, before.run.idle_loops_copy);
    if (after.run.state != halt::running) {
      const verdict found = after.run.state == halt::cannot_run ? verdict::differs : verdict::undecided;
      result = stopped(found, after_, after, result.trials);
      return false;
    }
    if (limits_.exhausted) return true;
    const std::optional<difference> found = comparison(before, after, params_.inputs).first_difference();
    if (limits_.exhausted) return true;
    // A copy made ahead of a loop is wasted if no trip follows.
    if (!before.run.skipped_loop)
      extra_bytes = std::max(extra_bytes, after.run.bytes_written - before.run.bytes_written);
    if (!found) return true;
    const std::string place = found->node ? after_.index.name(found->node) + ": " : "";
    const std::string rival = found->rival ? after_.index.name(found->rival) + ", which may still be running" : "";
    result = {verdict::differs, found->node, place + found->what + rival, result.trials};
    return false;
  }

  verify_result stopped(verdict found, const program& in, const outcome& side, std::size_t count) const {
    const bool is_after = &in == &after_;
    const std::string place = side.run.node ? in.index.name(side.run.node) : "an input";
    const std::string_view what = side.run.state == halt::cannot_run ? " cannot run: " : " cannot be followed: ";
    const std::string_view hint =
        is_after ? "" : " (sizes are tried anywhere in their symbols' ranges, so state those)";
    return {found, is_after ? side.run.node : node_id{},
            concat(place, is_after ? "" : " in the original", what, side.run.problem, hint), count};
  }

  outcome execute(program& source, std::size_t trial, bool idle_loops_copy) {
    outcome side{{before_.index.ops(), families_, limits_, params_.seed, trial, idle_loops_copy, writes_sparsely}};
    if (source.first_stream) side.run.timeline.begin_on(*source.first_stream);
    make_inputs(side);
    if (!side.run.running()) return side;
    interpreter running(source, side.run);
    flatten(running.run_body(source.index.entry(), side.inputs), side.outputs);
    side.untrue_types = running.untrue_types;
    return side;
  }

  static void flatten(const value& held, std::vector<value>& leaves) {
    if (!held.is_tuple()) leaves.push_back(held);
    for (const value& item : held.items) flatten(item, leaves);
  }

  /// Both graphs get the inputs that the first declares.
  void make_inputs(outcome& side) {
    symbol_scope symbols;
    std::vector<std::int64_t> bytes(inputs_.size(), 0);
    std::vector<std::int64_t> grains(inputs_.size(), element_size(dtype::c128));
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const tensor* input = side.inputs.emplace_back(make_input(i, symbols, side.run)).tensor.get();
      if (input == nullptr) continue;
      bytes[group_[i]] = std::max(bytes[group_[i]], input->end() * input->width());
      grains[group_[i]] = std::min(grains[group_[i]], input->width());
    }
    std::vector<storage_ptr> storages(inputs_.size());
    side.initial.resize(inputs_.size());
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (!side.inputs[i].tensor) continue;
      const std::size_t group = group_[i];
      if (!storages[group]) {
        storages[group] = std::make_shared<storage>(limits_, bytes[group] / grains[group], grains[group]);
        storages[group]->fill(mix(1, group));
      }
      side.inputs[i].tensor->memory = storages[group];
      side.initial[i] = *side.inputs[i].tensor;
    }
  }

  /// A tensor has no memory yet.
  value make_input(std::size_t position, symbol_scope& symbols, machine& run) const {
    const value_type& type = before_.index.type(inputs_[position]);
    fingerprint subject = mix(2, position);
    if (type.is_scalar()) {
      if (type.scalar_kind() == scalar_kind::floating) return value::scalar(type.scalar_kind(), {}, subject);
      run.choose_symbols(symbols, type.scalar(), subject);
      const std::optional<std::int64_t> number = symbols.evaluate(type.scalar());
      return value::scalar(type.scalar_kind(), number, number ? 0 : subject);
    }
    if (!type.is_tensor()) return type.is_none() ? value{} : value::opaque(subject);
    for (const dims* list : {&type.tensor().sizes, &type.tensor().strides}) {
      for (const sym& each : *list) run.choose_symbols(symbols, each, subject = mix(subject, 0));
    }
    run.choose_symbols(symbols, type.tensor().offset, mix(subject, 0));
    const std::optional<layout> shape = symbols.evaluate(type.tensor());
    if (!shape || shape->begin() < 0) return run.stop(halt::cannot_run, describe(type.tensor()), " is no layout");
    return value::of(tensor{*shape});
  }

  program before_;
  program after_;
  const verify_params& params_;
  const twin_families& families_;
  budget limits_;
  std::span<const node_id> inputs_;
  std::vector<std::size_t> group_;  ///< for each input, one that stands for all in its storage
};

}  // namespace hoplite::detail::verifying
