// Finds a body's candidates and reads, in one sweep backwards.
#pragma once

#include <numeric>
#include <unordered_map>

#include <hoplite/passes/reinplace/detail/candidates.hpp>
#include <hoplite/passes/reinplace/detail/operand_numbers.hpp>

namespace hoplite::detail::reinplacing {

/// Run it on a body after those that it calls.
class fact_finder {
 public:
  fact_finder(graph_facts& facts, candidate_finder& finder, body_id body)
      : facts_(facts),
        aliases_(facts.aliases),
        ir_(facts.ir),
        finder_(finder),
        body_id_(body),
        body_(facts.bodies[body]),
        links_(aliases_[body].links),
        links_left_(links_.size()) {}

  void run() {
    const candidate_id first_candidate = facts_.candidates.next_id();
    const read_id first_read = facts_.reads.next_id();
    sort_existing_writes();
    find_calls_in_flight();
    note_outputs();
    note_ends_of_flight({});
    const std::span<const node_id> nodes = ir_.nodes(body_id_);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) visit(*node);
    body_.candidates = facts_.candidates.since(first_candidate);
    body_.reads = facts_.reads.since(first_read);
  }

 private:
  void add_read(read added) {
    added.position = added.node ? ir_.position(added.node) : static_cast<std::uint32_t>(ir_.values(body_id_).size());
    node_facts& version = facts_.version(added.value);
    added.next = version.first_read;
    added.next_update = version.first_update;
    version.first_read = facts_.reads.add(added);
    version.last_read = std::max(version.last_read, added.position);
    version.is_store_source = false;
    if (added.claim && !facts_.candidates[added.claim].is_spare) {
      version.is_claimed = true;
      if (facts_.candidates[added.claim].kind != candidate_kind::clone) version.first_update = version.first_read;
    }
    if (!added.claim || !facts_.candidates[added.claim].overwrites || added.value != aliases_.root(added.value))
      version.is_contents_read = true;
  }

  void note_outputs() {
    for_each_value(ir_.outputs(body_id_), [&](node_id output) {
      if (!has_storage(ir_.type(output))) return;
      add_read({.value = output});
      facts_.demands.note_output(body_id_, output);
      node_facts& version = facts_.version(output);
      if (body_id_ != ir_.entry() || !facts_.outputs_may_share) version.escapes = {aliases_.root(output)};
      version.feeds_store = body_id_ != ir_.entry();
    });
  }

  void find_calls_in_flight() {
    in_flight flight(aliases_, body_id_);
    if (flight.empty()) return;
    for (const node_id node : ir_.nodes(body_id_)) {
      if (!facts_.is_live[node]) continue;
      if (flight.is_fence(node)) body_.fences.push_back(node);
      // Among streams no call is known to end, and the Reads invariant needs no list to say so.
      if (!flight.uses_streams() && flight.end_of(node) != node) ending_at_[flight.end_of(node).index].push_back(node);
    }
    body_.flight.emplace(std::move(flight));
  }

  void note_ends_of_flight(node_id wait) {
    if (ending_at_.empty()) return;
    const auto ending = ending_at_.find(wait.index);
    if (ending == ending_at_.end()) return;
    for (const node_id call : ending->second) {
      const auto note = [&](node_id value, bool is_written) {
        if (!has_storage(ir_.type(value)) || !facts_.is_live[value]) return;
        const read_kind kind = is_written ? read_kind::end_of_write : read_kind::end_of_read;
        add_read({.node = wait, .value = value, .started_by = call, .kind = kind});
        if (is_written) facts_.version(value).is_tracked = true;
      };
      for_each_value(ir_.arguments(call), [&](node_id operand) { note(operand, aliases_[call].writes); });
      note(call, true);
      for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) note(item, true);
    }
  }

  void visit(node_id node) {
    follow_links(node);
    if (!facts_.is_live[node]) return;
    node_facts& own = facts_[node];
    own.has_views_of_results = aliases_[node].views_own_bases && has_live_view_of_base(node);

    const candidate_id first_candidate = facts_.candidates.next_id();
    finder_.find(node, aliases_[body_id_].has_loose_types());
    own.candidates = facts_.candidates.since(first_candidate);
    by_item_ = candidates_by_item(facts_.candidates_of(node));
    number_operands(facts_, node, by_item_);
    for (candidate& each : facts_.candidates[own.candidates]) note_candidate(each);

    const read_id first_read = facts_.reads.next_id();
    if (aliases_[node].link == link_kind::view) {
      facts_.version(node).is_viewed = true;
      facts_.demands.note_view(node);
    }
    if (!has_role(ir_.op(node), role::getitem)) note_operands(node);
    for (const candidate& each : facts_.candidates_of(node)) {
      if (each.item == nullptr) add_read({.node = node, .value = each.base, .claim = facts_.candidates.id_of(each)});
    }
    note_ends_of_flight(node);
    own.reads = facts_.reads.since(first_read);
  }

  bool has_live_view_of_base(node_id wrapper) const {
    const auto first_base = static_cast<std::int64_t>(first_base_result(unwrap(ir_, wrapper), aliases_.flow(wrapper)));
    for (node_id item = aliases_[wrapper].first_item; item; item = aliases_[item].next_item) {
      if (facts_.is_live[item] && aliases_[item].may_alias && ir_.arguments(item)[1].as_integer() < first_base)
        return true;
    }
    return false;
  }

  /// What befalls a value befalls all that it may alias.
  void follow_links(node_id node) {
    for (; links_left_ > 0 && links_[links_left_ - 1].alias == node; --links_left_) {
      if (!facts_.is_live[node]) continue;
      node_facts& own = facts_[node];
      node_facts& source = facts_.version(links_[links_left_ - 1].source);
      own.first_link = id<maybe_link>(links_left_ - 1);
      own.is_tracked = source.is_tracked = source.is_aliased = source.is_viewed = true;
      source.last_read = std::max(source.last_read, own.last_read);
      source.is_written = source.is_written || own.is_written;
      if (!facts_.can_be_cut(body_id_, links_[links_left_ - 1])) source.escapes.join(own.escapes);
      facts_.demands.note_may_alias(node, links_[links_left_ - 1].source);
    }
  }

  void note_candidate(candidate& added) {
    node_facts& base = facts_.version(added.base);
    base.is_tracked = true;
    added.chain = facts_.candidates.id_of(added);
    // A pure call copies all of its base's storage. That can show only where a view looks outside its tensor.
    const bool owns_storage = added.base == aliases_.root(added.base) && !aliases_[added.base].is_external &&
                              !aliases_[added.base].may_alias && !added.keeps_layout;
    const bool is_exposed = facts_.is_exposed[added.base] || facts_.is_exposed[added.call];
    added.overreaches = added.overreaches || (is_exposed && (!owns_storage || added.item == nullptr));
    const bool has_views = facts_[added.call].has_views_of_results;
    if (has_views) facts_.demands.demand_offset(added.base);
    if (added.source) facts_.version(added.source).feeds_store = true;
    if (!added.result) return;

    node_facts& result = facts_[added.result];
    added.other_maker = std::exchange(result.made_by, added.chain);
    result.is_tracked = true;
    result.is_viewed = result.is_viewed || has_views;
    if (has_views) facts_.demands.demand_offset(added.result);
    facts_.demands.note_update(added.result, added.base, added.keeps_layout);
    if (added.is_spare) return;
    base.feeds_store = base.feeds_store || result.feeds_store;
    base.feeds_output = base.feeds_output || result.feeds_output || result.escapes;
    base.last_update_read = std::max({base.last_update_read, result.last_read, result.last_update_read});
    note_only_reader(added);
  }

  void note_only_reader(candidate& added) {
    node_facts& result = facts_[added.result];
    // A dead result, which some hosts still compute, may lie anywhere.
    result.is_relocatable = !result.first_read && !result.is_viewed && !added.is_for_subgraph();
    const read* only = facts_.only_read(added.result);
    if (only == nullptr || only->value != added.result || result.is_aliased) return;
    const candidate* next = only->claim ? &facts_.candidates[only->claim] : nullptr;
    if (added.kind == candidate_kind::scatter && next != nullptr && next->kind == candidate_kind::scatter) {
      added.next_in_chain = only->claim;
      added.chain = next->chain;
    }
    const bool passes_on = next != nullptr &&
                           (next->kind == candidate_kind::twin || next->kind == candidate_kind::clone) &&
                           !next->keeps_layout && next->result && facts_[next->result].is_relocatable;
    result.is_relocatable = !added.is_for_subgraph() && !result.is_viewed && (result.is_store_source || passes_on);
  }

  void note_operands(node_id node) {
    const op_info* op = ir_.op(node);
    const argument_span given = ir_.arguments(node);
    if (op == nullptr) return note_arguments(node, nullptr, given);
    const unwrapped_call call = unwrap(ir_, node);
    if (call.wrapper == role::with_effects) note_arguments(node, nullptr, given.first(1));
    if (!call.bases.empty()) note_arguments(node, nullptr, call.bases);
    note_arguments(node, call.op, call.arguments);

    const std::span<const candidate> candidates = facts_.candidates_of(node);
    const bool stores = op->role == role::copy_into || (candidates.size() == 1 && candidates[0].source);
    const auto note_stored = [&](node_id value) {
      node_facts& source = facts_.version(value);
      source.feeds_store = source.is_store_source = true;
    };
    if (stores && given[1].is_value()) note_stored(given[1].node());
    if (op->joined_view && !candidates.empty()) for_each_value(given[0], note_stored);
  }

  /// A subgraph's inputs, and what a kept wrapper or an unclaimed copy returns, are typed with their operands' offsets.
  bool shows_offsets(node_id node) const {
    const op_info* op = ir_.op(node);
    return op == nullptr || aliases_.flow(node) != nullptr || op->def.addresses_storage ||
           (!facts_[node].is_lowered && (op->takes_code || op->role == role::kernel_functional)) ||
           (facts_[node].candidates.count == 0 && (op->def.keeps_layout || op->view));
  }

  void note_arguments(node_id node, const op_info* op, argument_span arguments) {
    const bool shows_offset = shows_offsets(node);
    for (std::size_t parameter = 0; parameter < arguments.size(); ++parameter) {
      const argument_span items = arguments[parameter].is_list() ? arguments[parameter].items() : argument_span{};
      for_each_leaf(arguments.subspan(parameter, 1), [&](const argument& leaf) {
        if (!leaf.is_value() || !has_storage(ir_.type(leaf.node()))) return;
        const bool is_scatter_source = parameter > 0 && op != nullptr && !op->takes_code && op->view;
        if (shows_offset && !is_scatter_source) facts_.demands.demand_offset(leaf.node());
        facts_.demands.note_operand(node, op, parameter, leaf.node());
        const candidate_id claim = claim_of(leaf);
        if (!claim && (uses_layout_alone(node, op, parameter) || is_unread_capture(node, leaf))) {
          facts_.version(leaf.node()).is_viewed = true;
          return;
        }
        const bool is_item = &leaf >= items.data() && &leaf < items.data() + items.size();
        const slot_id slot = is_item ? slot_id(static_cast<std::size_t>(&leaf - items.data())) : slot_id{};
        add_read({.node = node,
                  .value = leaf.node(),
                  .claim = claim,
                  .slot = slot,
                  .is_in_step = is_in_step(op, parameter)});
      });
    }
  }

  bool is_in_step(const op_info* op, std::size_t parameter) const {
    return op != nullptr &&
           (op->elementwise_in[parameter] || (op->in_place && ir_.ops()[op->in_place].elementwise_in[parameter]));
  }

  bool uses_layout_alone(node_id node, const op_info* op, std::size_t parameter) const {
    if (facts_[node].is_blank) return true;
    if (op == nullptr) return false;
    if (op->shape_only[parameter]) return true;
    if (aliases_[node].writes) return op->overwritten[parameter];
    return aliases_[node].link == link_kind::view && parameter == op->aliases[0].parameter;
  }

  /// Its subgraphs at most overwrite it, which they then do elsewhere.
  bool is_unread_capture(node_id call, const argument& leaf) const {
    const call_flow* flow = ir_.has_layouts() ? nullptr : aliases_.flow(call);
    bool is_capture = false;
    for (std::size_t i = 0; flow != nullptr && i < flow->subgraphs.size(); ++i) {
      const subgraph_binding& binding = flow->subgraphs[i].binding;
      for (const std::uint32_t input : flow->subgraphs[i].inputs_of(&leaf)) {
        if (binding.inputs[input].kind != slot_kind::capture || !facts_.bodies[binding.body()].offers[input].is_scratch)
          return false;
        is_capture = true;
      }
    }
    return is_capture;
  }

  candidate_id claim_of(const argument& leaf) const {
    const candidate* found = by_item_.find(leaf);
    return found != nullptr ? facts_.candidates.id_of(*found) : candidate_id{};
  }

  void sort_existing_writes() {
    for (const node_id input : ir_.inputs(body_id_)) {
      if (aliases_[input].may_overlap_input) facts_[input].is_tracked = true;
    }
    const std::vector<write_fact>& writes = aliases_[body_id_].writes;
    if (writes.empty()) return;
    // A counting sort: each group's entry is first its end, and steps back to its start.
    large_vector<std::uint32_t>& starts = body_.write_starts;
    starts.resize(ir_.values(body_id_).size() + 1);
    for (const write_fact& write : writes) ++starts[aliases_.group(body_id_, write.value)];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    body_.writes.resize(writes.size());
    for (auto write = writes.rbegin(); write != writes.rend(); ++write) {
      body_.writes[--starts[aliases_.group(body_id_, write->value)]] = {ir_.position(write->call), &*write};
      facts_.version(write->value).is_tracked = facts_.version(write->value).is_written = true;
    }
  }

  graph_facts& facts_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  candidate_finder& finder_;
  body_id body_id_;
  body_contents& body_;
  const std::vector<maybe_link>& links_;
  std::size_t links_left_;
  candidates_by_item by_item_;                                         ///< of the node in hand
  std::unordered_map<std::uint32_t, std::vector<node_id>> ending_at_;  ///< by wait: the calls in flight until then
};

}  // namespace hoplite::detail::reinplacing
