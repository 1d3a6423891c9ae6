// Lays the graph out as one line of steps, with each subgraph written out once where it is called, and notes who
// makes, holds and uses each buffer.
#pragma once

#include <set>

#include <hoplite/passes/plan_memory/detail/graph_facts.hpp>
#include <hoplite/passes/plan_memory/detail/reservations.hpp>

namespace hoplite::detail::planning {

/// By body.
using node_orders = std::vector<std::vector<node_id>>;

class timeline {
 public:
  timeline(const graph_facts& facts, const node_orders& orders)
      : facts_(facts), ir_(facts.ir), aliases_(facts.aliases), orders_(orders) {}

  /// All of a plan but its hint and its stackings.
  memory_plan run() && {
    check_length();
    const frame top = open({ir_.entry()});
    if (facts_.params.with_inputs) make_inputs(top);
    walk(top);
    // An input stays the caller's unless it is donated.
    const std::set<std::size_t> donated(facts_.params.inputs.donated.begin(), facts_.params.inputs.donated.end());
    for (const node_id input : ir_.inputs(top.body)) {
      if (!donated.contains(ir_.position(input))) book_.use(holder(top, input), now_);
    }
    for_each_value(ir_.outputs(top.body),
                   [&](node_id output) { book_.use(holder(top, output), reservations::on_return); });
    std::move(book_).finish(now_, facts_.params.with_outputs, plan_);
    for (const body_id body : ir_.bodies())
      plan_.order.insert(plan_.order.end(), orders_[body.index].begin(), orders_[body.index].end());
    plan_.alignment = facts_.params.alignment;
    return std::move(plan_);
  }

 private:
  /// It has a holder for each position in its body. Only those of roots are used.
  struct frame {
    std::size_t index;
    body_id body;
    holder_id first;
  };

  /// A call whose subgraphs are being written out.
  struct open_call {
    const frame& caller;
    node_id node;
    const call_flow& flow;
    std::int64_t start;
    holder_id first;
    std::vector<frame> callees{};
    std::map<const argument*, holder_id> carries{};  ///< by operand: it, and all that replaces it
  };

  holder_id holder(const frame& in, node_id value) const {
    return holder_id(std::size_t{in.first.index} + ir_.position(aliases_.root(value)));
  }

  /// A few shared bodies that call each other twice can stand for any number of steps.
  void check_length() const {
    const std::size_t most = ir_.node_limit() + (std::size_t{1} << 22U);
    std::vector<std::size_t> lengths(ir_.body_limit());
    for (const body_id body : ir_.bodies()) {
      std::size_t length = ir_.values(body).size();
      for (const node_id call : aliases_[body].calls) {
        if (!facts_.is_entered(call)) continue;
        for (const binding_flow& each : aliases_.flow(call)->subgraphs) length += lengths[each.binding.body().index];
      }
      lengths[body.index] = std::min(length, most + 1);
    }
    if (lengths[ir_.entry().index] > most)
      fail("the graph is too large to plan: with a subgraph for each call, it has over ", most, " nodes");
  }

  frame open(const memory_frame& called) {
    plan_.frames.push_back(called);
    return {plan_.frames.size() - 1, called.body, book_.add_holders(ir_.values(called.body).size())};
  }

  void make_inputs(const frame& top) {
    std::map<node_id, std::size_t> made;
    for (const node_id input : ir_.inputs(top.body)) {
      if (has_storage(ir_.type(input))) made[input] = book_.make(holder(top, input), facts_.buffer_for(input));
    }
    for (const std::vector<std::size_t>& shared : storage_groups(facts_.params.inputs)) {
      const node_id first = ir_.inputs(top.body)[shared[0]];
      for (const std::size_t position : shared) {
        const node_id other = ir_.inputs(top.body)[position];
        if (made.contains(first) && made.contains(other)) book_.share_address(made[first], made[other]);
        book_.hold(holder(top, first), holder(top, other));
        book_.hold(holder(top, other), holder(top, first));
        // A storage is in the arena as a whole, or not at all.
        if (facts_.buffer_for(other).placement != buffer_placement::arena)
          book_.use(holder(top, other), reservations::for_ever);
      }
    }
  }

  void walk(const frame& in) {
    std::multimap<node_id, node_id> unfinished;  // calls, by their waits
    for (const node_id node : orders_[in.body.index]) {
      ++now_;
      const node_id end = facts_.is_opaque(node) ? node_id{} : facts_.flight(in.body).end_of(node);
      const bool is_entered = facts_.is_entered(node);
      make_results(in, node, is_entered);
      if (is_entered) {
        enter(in, node);
      } else {
        use_operands(in, node, end ? now_ : reservations::for_ever);
      }
      use_results(in, node, end ? now_ : reservations::for_ever);
      if (end && end != node) unfinished.emplace(end, node);
      for (auto [call, last] = unfinished.equal_range(node); call != last; ++call) {
        use_operands(in, call->second, now_);
        use_results(in, call->second, now_);
      }
    }
    note_aliases(in);
  }

  void note_aliases(const frame& in) {
    for (const maybe_link& link : aliases_[in.body].links) {
      book_.hold(holder(in, link.alias), holder(in, link.source));
      // A tuple that is used whole holds its items, and so stands between those that may be one another.
      if (is_item(link.alias) && ir_.arguments(link.alias)[0].node() == link.source)
        book_.hold(holder(in, link.source), holder(in, link.alias));
    }
    // An `out` that is resized may move, under all its names.
    for (const write_fact& write : aliases_[in.body].writes) {
      if (!write.reshapes || facts_.is_opaque(write.call) || !ir_.op(write.call)->def.restrides.empty()) continue;
      book_.use(holder(in, write.value), reservations::for_ever);
      use_results(in, write.call, reservations::for_ever);
    }
  }

  bool is_item(node_id value) const { return has_role(ir_.op(value), role::getitem) && !facts_.is_opaque(value); }

  /// Calls `visit(value, index)` on the call and on each item of it. The call has no index, nor has an item whose key
  /// is not a constant position.
  template <class Visit>
  void for_each_result(node_id call, Visit visit) const {
    visit(call, op_info::absent);
    for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) {
      const argument& key = ir_.arguments(item)[1];
      visit(item,
            key.is_integer() && key.as_integer() >= 0 ? static_cast<std::size_t>(key.as_integer()) : op_info::absent);
    }
  }

  void use_operands(const frame& in, node_id call, std::int64_t step) {
    facts_.for_each_accessed(call, [&](node_id operand) { book_.use(holder(in, operand), step); });
  }

  void use_results(const frame& in, node_id call, std::int64_t step) {
    if (is_item(call) || (aliases_[call].link == link_kind::view && !aliases_[call].writes)) return;
    for_each_result(call, [&](node_id result, std::size_t) { book_.use(holder(in, result), step); });
  }

  /// Whether a subgraph of the call makes this result, and the call only hands it on.
  bool is_handed_on(node_id call, std::size_t index) const {
    const call_flow* flow = aliases_.flow(call);
    if (flow == nullptr || flow->returns_bare) return flow != nullptr;
    return std::any_of(flow->subgraphs.begin(), flow->subgraphs.end(), [&](const binding_flow& each) {
      const std::uint32_t output = index == op_info::absent ? nowhere : each.output_giving(index);
      return output != nowhere &&
             (each.results[output].kind == slot_kind::carry || each.results[output].kind == slot_kind::forwarded);
    });
  }

  /// Each root among a call's results is new, handed on by a subgraph, or a part of a tuple that exists already.
  void make_results(const frame& in, node_id call, bool is_entered) {
    const bool makes_nothing = is_item(call) || has_role(ir_.op(call), role::attribute);
    for_each_result(call, [&](node_id value, std::size_t index) {
      const value_facts& own = aliases_[value];
      if (own.root != value || !has_storage(ir_.type(value))) return;
      const bool is_known_item = index != op_info::absent || (value != call && ir_.arguments(value)[1].has_text());
      const bool is_part = value != call && (makes_nothing || !is_known_item);
      if (is_part || (value != call && is_entered && aliases_.flow(call)->returns_bare))
        return book_.hold(holder(in, value), holder(in, call));
      if (makes_nothing || (is_entered && is_handed_on(call, index))) return;
      const bool is_unused_as_a_whole = own.uses == 0 && !own.is_read_whole && (value == call || !own.first_item);
      if (!ir_.type(value).is_tensor() && (is_unused_as_a_whole || (value == call && is_entered))) return;
      planned_buffer made = facts_.buffer_for(value);
      made.frame = in.index;
      made.start = now_;
      if (is_handed_on(call, index)) made.placement = buffer_placement::unknown_size;
      book_.make(holder(in, value), std::move(made));
      hold_possible_base(in, call, value, index);
    });
  }

  /// A call that is typed as a copy is a view after all if the kernel before it picked other strides.
  void hold_possible_base(const frame& in, node_id call, node_id value, std::size_t index) {
    const op_info* op = ir_.op(call);
    if (op == nullptr || op->aliases.empty() || aliases_[call].allocates_out) return;
    const result_alias alias = op->aliases[std::min(index, op->aliases.size() - 1)];
    if (alias.kind == result_alias::fresh) return;
    for_each_value(ir_.arguments(call)[alias.parameter], [&](node_id base) {
      if (alias.kind != result_alias::maybe || !facts_.promised[base]) book_.hold(holder(in, value), holder(in, base));
    });
  }

  void enter(const frame& in, node_id node) {
    open_call call{in, node, *aliases_.flow(node), now_, book_.next_holder()};
    const subgraph_def* layouts = &*unwrap(ir_, node).op->def.subgraphs.begin();
    std::size_t position = 0;
    for (const binding_flow& each : call.flow.subgraphs) {
      position = std::max(position, static_cast<std::size_t>(each.binding.layout - layouts));
      const frame& callee = call.callees.emplace_back(open({each.binding.body(), in.index, node, position++}));
      bind_inputs(call, each, callee);
      walk(callee);
      bind_outputs(call, each, callee);
    }
    ++now_;
    const auto is_branch = [](const binding_flow& each) { return each.binding.layout->runs == runs::one_of; };
    const auto& all = call.flow.subgraphs;
    const bool branches = std::all_of(all.begin(), all.end(), is_branch);
    // Then the steps are in the order in which they run, and an operand can die inside the subgraph that gets it.
    const bool runs_once = (branches || (all.size() == 1 && !all[0].binding.repeats())) && !call.flow.has_own_results;
    for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
      const auto gets = [&](const binding_flow& each) { return !each.inputs_of(&leaf).empty(); };
      const bool is_passed_on = runs_once && std::any_of(all.begin(), all.end(), gets);
      if (leaf.is_value()) book_.use(holder(in, leaf.node()), is_passed_on ? call.start : now_);
    });
    if (branches) share_results(call);
    if (!runs_once) reserve_results_throughout(call);
  }

  void bind_inputs(open_call& call, const binding_flow& subgraph, const frame& callee) {
    for (std::size_t i = 0; i < subgraph.binding.inputs.size(); ++i) {
      const bound_input& input = subgraph.binding.inputs[i];
      holder_id taker = holder(callee, ir_.inputs(callee.body)[i]);
      if (input.kind == slot_kind::carry) {
        const auto [carry, is_new] = call.carries.try_emplace(input.operand);
        if (is_new) carry->second = book_.add_holders(1);
        book_.hold(taker, carry->second);
        // Slots are counted for carries of one tensor each.
        const node_id own = ir_.inputs(callee.body)[i];
        if (ir_.type(own).is_tuple() || aliases_[own].first_item) book_.use(taker, reservations::for_ever);
        taker = carry->second;
      }
      // Under a functional wrapper, an operand may be a view of one of the call's own new bases.
      if (shares_operand(input))
        book_.hold(taker, holder(call.caller, input.operand->is_value() ? input.operand->node() : call.node));
    }
  }

  void bind_outputs(open_call& call, const binding_flow& subgraph, const frame& callee) {
    std::map<std::size_t, holder_id> results;
    for_each_output(subgraph, callee, [&](const bound_result& bound, holder_id returned) {
      // The operator copies a stacked result before the next run. It may collect those of the other two kinds.
      const bool may_pile_up = bound.kind == slot_kind::stacked_carry || bound.kind == slot_kind::internal;
      book_.use(returned, may_pile_up ? reservations::for_ever : now_);
      if (bound.kind == slot_kind::forwarded) results[bound.result] = returned;
      if (bound.input != op_info::absent) book_.hold(carry_of(call, subgraph, bound), returned);
    });
    for (const bound_result& bound : subgraph.results) {
      if (bound.kind == slot_kind::carry) results[bound.result] = carry_of(call, subgraph, bound);
    }
    for_each_result(call.node, [&](node_id value, std::size_t index) {
      if (aliases_.root(value) != value) return;
      if (const auto own = results.find(index); own != results.end())
        book_.hold(holder(call.caller, value), own->second);
      if (value == call.node)
        for (const auto& result : results) book_.hold(holder(call.caller, value), result.second);
    });
  }

  static holder_id carry_of(const open_call& call, const binding_flow& subgraph, const bound_result& bound) {
    return call.carries.at(subgraph.binding.inputs[bound.input].operand);
  }

  template <class Visit>
  void for_each_output(const binding_flow& subgraph, const frame& callee, Visit visit) const {
    const argument_span outputs = elements_of(ir_.outputs(callee.body));
    for (std::size_t j = 0; j < outputs.size(); ++j) {
      if (outputs[j].is_value()) visit(subgraph.results[j], holder(callee, outputs[j].node()));
    }
  }

  /// Only one branch runs, so what one makes for a result can lie where another does.
  void share_results(const open_call& call) {
    std::map<std::pair<std::size_t, std::size_t>, std::size_t> firsts;  // by result, and by rank among its buffers
    for (std::size_t k = 0; k < call.callees.size(); ++k) {
      std::set<std::size_t> seen;
      std::vector<std::pair<std::size_t, std::size_t>> pairs;
      for_each_output(call.flow.subgraphs[k], call.callees[k], [&](const bound_result& bound, holder_id returned) {
        std::size_t rank = 0;
        for (const std::size_t buffer : book_.reach(returned, call.callees[k].first)) {
          if (!seen.insert(book_.address_of(buffer)).second) continue;
          pairs.emplace_back(buffer, firsts.try_emplace({bound.result, rank++}, buffer).first->second);
        }
      });
      for (const auto& [own, other] : pairs) book_.share_address(own, other);
    }
  }

  /// Any step of a loop may follow any other, so what leaves a trip is reserved for all of them.
  void reserve_results_throughout(const open_call& call) {
    const auto feeds = [](const binding_flow& each) {
      return std::any_of(each.results.begin(), each.results.end(),
                         [](auto& to) { return to.input != op_info::absent; });
    };
    const bool has_one_feeder = std::count_if(call.flow.subgraphs.begin(), call.flow.subgraphs.end(), feeds) == 1;
    const auto reserve = [&](holder_id leaving) {
      book_.use(leaving, now_);
      std::vector<std::size_t> held = book_.reach(leaving, call.first);
      for (const std::size_t buffer : held) book_.reserve_from(buffer, call.start);
      return held;
    };
    for (std::size_t k = 0; k < call.callees.size(); ++k) {
      const binding_flow& subgraph = call.flow.subgraphs[k];
      for_each_output(subgraph, call.callees[k], [&](const bound_result& bound, holder_id returned) {
        if (bound.kind == slot_kind::forwarded) reserve(returned);
      });
      for (const bound_result& bound : subgraph.results) {
        if (bound.input == op_info::absent) continue;
        const holder_id input = holder(call.callees[k], ir_.inputs(call.callees[k].body)[bound.input]);
        // With two subgraphs that replace carries, a carry must outlast the other's run.
        if (!has_one_feeder) book_.use(input, now_);
        for (const std::size_t buffer : reserve(carry_of(call, subgraph, bound))) book_.note_carried(buffer, input);
      }
    }
  }

  const graph_facts& facts_;
  const ir_index& ir_;
  const alias_analysis& aliases_;
  const node_orders& orders_;
  reservations book_;
  memory_plan plan_;
  std::int64_t now_ = 0;
};

}  // namespace hoplite::detail::planning
