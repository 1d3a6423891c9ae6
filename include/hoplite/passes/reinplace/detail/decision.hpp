// What is decided for a call, and for each way of planning a body.
#pragma once

#include <string>
#include <vector>

#include <hoplite/passes/reinplace/detail/destinations.hpp>
#include <hoplite/passes/reinplace/types.hpp>

namespace hoplite::detail::reinplacing {

/// Who says no: one of the five invariants, or profit.
enum class objector : std::uint8_t { nobody, layout, outputs, writes, ownership, reads, profit };

struct objection {
  objector by = objector::nobody;
  copy_cause cause = copy_cause::declined;
  node_id reader{};  ///< the node in the way, if one is
  node_id needed{};  ///< the old value that it reads, or that an output is

  explicit operator bool() const { return by != objector::nobody; }
};

enum class outcome : std::uint8_t {
  pure,      ///< the call makes a new tensor, as before
  in_place,  ///< it writes its base
  shared,    ///< the base already holds the result
  copied     ///< it writes a copy of its base
};

/// Of one candidate.
struct verdict {
  outcome what = outcome::pure;
  objection why_not{};           ///< to taking the base
  bool is_displaced = false;     ///< the call writes this base's memory for another of its candidates
  bool lost_to_sibling = false;  ///< nothing but that other candidate was in the way
  bool is_withdrawn = false;     ///< no subgraph was given it to write after all
  bool may_be_fresh = false;     ///< some subgraph returns a new tensor instead

  bool takes_base() const { return what == outcome::in_place || what == outcome::shared; }
};

/// How a `copy_`, or a scatter that is not pure, gets its source into memory.
enum class store_form : std::uint8_t {
  copy,
  already_there,  ///< the source was computed in that very place
  computed_there  ///< the source's call runs here instead, with the destination as its `out`
};

using plan_id = id<struct plan_tag>;

struct chosen_plan {
  const argument* subgraph = nullptr;
  plan_id plan{};
};

/// An old value that is copied before a write, for the reads that come after it.
struct saved_view {
  node_id value{};
  node_id reader{};  ///< one of those; none for an output
  bool is_output = false;
  bool is_packed = false;  ///< the copy is contiguous, where the value has gaps
  bool has_gaps = false;   ///< the copy keeps them, and so takes more memory than it has bytes
};

/// Another operand of the call, which may lie in the base that its subgraphs get to write. They are told so.
struct overlapping_operand {
  const candidate* written = nullptr;
  node_id operand{};
  friend bool operator==(const overlapping_operand&, const overlapping_operand&) = default;
};

/// What a call is given in the place of its own arguments, and what is done around it.
struct replacements {
  small_vector<node_id, 2> copied_operands;  ///< they overlap what it writes
  small_vector<chosen_plan, 2> callees;
  std::vector<saved_view> saved;
  std::vector<store_form> parts;  ///< of the concatenation that the call is or stores, if that is taken apart

  bool empty() const { return copied_operands.empty() && callees.empty() && saved.empty() && parts.empty(); }
  void clear() {
    copied_operands.clear();
    callees.clear();
    saved.clear();
    parts.clear();
  }
  bool saves(node_id value) const {
    return std::any_of(saved.begin(), saved.end(), [&](const saved_view& each) { return each.value == value; });
  }
  bool copies(node_id operand) const {
    return std::find(copied_operands.begin(), copied_operands.end(), operand) != copied_operands.end();
  }
};

/// All that is decided about one call. It is a draft, and changes nothing, until it is committed.
struct decision {
  node_id call{};
  std::span<const candidate> candidates{};
  small_vector<verdict, 2> verdicts{};
  replacements given{};
  store_form store = store_form::copy;
  std::vector<overlapping_operand> overlapping{};
  std::vector<std::size_t> dead_links{};  ///< sorted: may-alias links that the subgraphs' plans rule out

  bool tells_of(const overlapping_operand& one) const {
    return std::find(overlapping.begin(), overlapping.end(), one) != overlapping.end();
  }
  verdict& operator[](const candidate& of) { return verdicts[static_cast<std::size_t>(&of - candidates.data())]; }
  const verdict& operator[](const candidate& of) const {
    return verdicts[static_cast<std::size_t>(&of - candidates.data())];
  }
};

/// The committed decisions of one body.
class decisions {
 public:
  decisions(const graph_facts& facts, body_id body)
      : facts_(facts),
        all_(facts.bodies[body].candidates),
        verdicts_(all_.count),
        calls_(facts.ir.values(body).size()) {}

  const verdict& operator[](const candidate& of) const {
    return verdicts_[all_.offset_of(facts_.candidates.id_of(of))];
  }
  store_form store_of(node_id call) const { return calls_[facts_.ir.position(call)].store; }
  const replacements& given_to(node_id call) const {
    const id<replacements> given = calls_[facts_.ir.position(call)].given;
    return given ? given_[given] : nothing_;
  }

  /// Whether the call stays as it is.
  bool keeps(node_id call) const {
    const std::span<const candidate> all = facts_.candidates_of(call);
    return !facts_[call].is_lowered && given_to(call).empty() &&
           std::all_of(all.begin(), all.end(),
                       [&](const candidate& each) { return (*this)[each].what == outcome::pure; });
  }

  /// Whether the call stays as it is, or else only saves an allocation by writing its operand.
  bool may_stay(node_id call) const {
    const std::span<const candidate> all = facts_.candidates_of(call);
    return keeps(call) || (all.size() == 1 && all[0].kind == candidate_kind::twin && !all[0].saves_copy &&
                           !all[0].is_wished() && given_to(call).empty());
  }

  bool is_moved(node_id call) const { return calls_[facts_.ir.position(call)].is_moved; }

  /// The call is to run at its result's store, and so no longer writes its operand.
  void note_moved(node_id call) {
    calls_[facts_.ir.position(call)].is_moved = true;
    for (const candidate& each : facts_.candidates_of(call)) {
      verdict& made = verdicts_[all_.offset_of(facts_.candidates.id_of(each))];
      if (made.takes_base()) made = {outcome::pure, {objector::profit}};
    }
  }

  void record(const decision& made) {
    for (const candidate& each : made.candidates) verdicts_[all_.offset_of(facts_.candidates.id_of(each))] = made[each];
    calls_[facts_.ir.position(made.call)] = {made.given.empty() ? id<replacements>{} : given_.add(made.given),
                                             made.store};
  }

 private:
  struct call_entry {
    id<replacements> given{};
    store_form store = store_form::copy;
    bool is_moved = false;
  };

  const graph_facts& facts_;
  id_range<candidate_id> all_;
  large_vector<verdict> verdicts_;
  large_vector<call_entry> calls_;
  id_vector<id<replacements>, replacements> given_;
  replacements nothing_;
};

/// Calls `visit(source)` on each call that runs at `store`, and not in its own turn.
template <class Visit>
void for_each_moved_call(const ir_index& ir, node_id store, store_form form, const replacements& given, Visit visit) {
  const node_id stored = form == store_form::computed_there ? ir.arguments(store)[1].node() : store;
  if (stored != store) visit(stored);
  for (std::size_t i = 0; i < given.parts.size(); ++i) {
    if (given.parts[i] == store_form::computed_there) visit(ir.arguments(stored)[0].items()[i].node());
  }
}

/// What a caller lets a body do.
struct body_request {
  small_vector<donation, 2> donations{};
  bool stacks_results = false;     ///< the caller copies the results, so their offsets don't matter
  bool observes_aliasing = false;  ///< the caller writes memory that a result may share, and reads the result later
  bool is_over_budget = false;     ///< the caller had inputs to give, but the body has too many plans
  /// A donated input, and another that may share its memory.
  std::vector<std::pair<std::uint32_t, std::uint32_t>> overlaps{};
  friend bool operator==(const body_request&, const body_request&) = default;
};

struct donation_result {
  bool is_sound = true;  ///< the input shows in no output but the one that the caller named
  bool lands = false;    ///< that output is the input, updated
  bool saved_a_copy = false;
  bool is_used = false;  ///< some result lies in it
};

/// Inputs and outputs that may share memory have one name. Empty for an IR with layouts.
struct memory_names {
  std::vector<node_id> of_inputs{};
  std::vector<node_id> of_outputs{};
  std::vector<bool> is_exclusive{};  ///< by output: its memory is the body's to write, and holds no other output
};

/// Its node ids are planned ones until the plan is applied.
struct body_plan {
  body_request request;
  small_vector<donation_result, 2> results{};
  std::vector<plan_id> callees{};
  memory_names memory{};
};

}  // namespace hoplite::detail::reinplacing
