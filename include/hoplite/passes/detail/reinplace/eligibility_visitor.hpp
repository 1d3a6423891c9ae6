// The visitor that decides each call's targets when the schedule reaches it, and places its results.
#pragma once

#include <unordered_map>

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/detail/reinplace/eligibility.hpp>

namespace hoplite::detail::reinplacing {

/// `Planner` plans subgraphs on request: see planner.hpp.
template <class Planner>
class eligibility_visitor {
 public:
  eligibility_visitor(body_state& state, edit_plan& plan, Planner& planner)
      : state_(state),
        outline_(state.outline),
        aliases_(outline_.aliases),
        ir_(outline_.ir),
        places_(state.places),
        plan_(plan),
        planner_(planner),
        retries_left_(retries_per_target * (state.facts.target_count + 64)) {
    place_inputs();
    order_existing_writes();
  }

  /// Returns a reader that the call would rather wait for, or none once its targets are decided.
  node_id discover_vertex(node_id node, const dataflow_graph&) {
    const std::span<const target> targets = outline_.targets_of(node);
    const std::size_t copied_before = state_.copied_operands.size();
    for (const target& each : targets) state_[each].is_spoiled = false;
    for (const target& each : targets) {
      const node_id reader = eligibility(state_, each).decide();
      if (!reader || !state_.params.reorder || retries_left_ < targets.size() || !is_worth_waiting(each)) continue;
      retries_left_ -= targets.size();
      state_.copied_operands.resize(copied_before);
      waiting_[node.index] = &each;
      return reader;
    }
    if (!targets.empty()) settle_fallbacks(node, targets, copied_before);
    if (aliases_[node].flow != nowhere) {
      choose_subgraph_plans(node, targets);
    } else if (aliases_[node].has_effect) {
      for_each_leaf(ir_.arguments(node), [&](const argument& leaf) {
        if (leaf.is(argument_kind::subgraph))
          state_.callees.push_back({node, &leaf, planner_.plan(leaf.body(), {.observes_aliasing = true})});
      });
    }
    return {};
  }

  void finish_vertex(node_id node, const dataflow_graph&) {
    for (const read& each : outline_.reads_of(node)) {
      if (places_.of(each.value).space != nowhere) places_.note_use(places_.of(each.value).space, node);
    }
    for (const target& each : outline_.targets_of(node)) note_taken(each);
    if (aliases_[node].link != link_kind::root || (has_role(ir_.op(node), role::getitem) && !aliases_[node].has_effect))
      return;
    place_result(node, node);
    place_items(node);
  }

  /// Lowest for what saves least: the program's own clone, then an element-wise call, then a result with no home.
  std::pair<int, std::int64_t> cost_of_giving_up(node_id node) const {
    const target& waiting = *waiting_.at(node.index);
    const int rank = waiting.kind == target_kind::clone ? 0
                     : !waiting.saves_copy              ? 1
                     : state_.is_headed_home(waiting)   ? 3
                                                        : 2;
    return {rank, constant_bytes(outline_.layout(waiting.base))};
  }

  void give_up(node_id node) { state_[*waiting_.at(node.index)].has_given_up = true; }

 private:
  /// Bounds the work of calls that wait for one reader after another.
  static constexpr std::size_t retries_per_target = 16;

  /// Moving a reader can raise peak memory, so it must save a copy.
  bool is_worth_waiting(const target& each) const {
    if (!each.saves_copy) return state_.is_headed_home(each);
    const op_info* factory = factory_of(outline_, state_.body, each.base);
    return factory == nullptr || !factory->def.undefined || each.kind == target_kind::operand;
  }

  void place_inputs() {
    const std::span<const node_id> inputs = ir_.inputs(state_.body);
    std::vector<bool> is_donated(state_.request.donations.empty() ? 0 : inputs.size());
    for (const donation& each : state_.request.donations) is_donated[each.input] = true;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bool donated = !is_donated.empty() && is_donated[i];
      if (!outline_[inputs[i]].is_tracked && !donated) continue;
      const std::uint32_t home = places_.new_space(inputs[i], aliases_[inputs[i]].is_entangled);
      if (!donated || aliases_[inputs[i]].is_entangled) places_.make_external(home);
      const node_id first = inputs[aliases_.group(state_.body, inputs[i])];
      if (aliases_[inputs[i]].is_entangled && first != inputs[i]) places_.join(home, places_.of(first).space);
      places_.place(inputs[i], {home}, inputs[i]);
    }
    // Of all the outputs, only the one that the caller expects there may live in a donated input.
    for (const donation& each : state_.request.donations) {
      if (state_.body == ir_.entry() || (each.output == nowhere && state_.request.stacks_results)) continue;
      const argument output = each.output == nowhere ? argument{} : elements_of(ir_.outputs(state_.body))[each.output];
      buffer_facts& buffer = places_.buffer(places_.of(inputs[each.input]).space);
      buffer.escape =
          join_escapes(buffer.escape, output.is_value() ? ir_.position(aliases_.root(output.node())) : several_outputs);
    }
  }

  /// The program's own writes stay between the reads on either side of them, and effects stay in order.
  void order_existing_writes() {
    struct accesses {
      node_id writer;
      std::vector<node_id> readers;
    };
    std::unordered_map<std::uint32_t, accesses> groups;
    for (const ordered_write& write : state_.facts.writes) groups[write.group];
    auto write = aliases_[state_.body].writes.begin();
    node_id last_effect;
    for (const node_id node : ir_.nodes(state_.body)) {
      if (aliases_[node].has_effect && last_effect) state_.order.add_edge(last_effect, node);
      if (aliases_[node].has_effect) last_effect = node;
      if (groups.empty() || !outline_[node].is_live) continue;
      const auto note_read = [&](node_id value) {
        const auto group =
            outline_.version(value).is_tracked ? groups.find(aliases_.group(state_.body, value)) : groups.end();
        if (group == groups.end()) return;
        if (group->second.writer) state_.order.add_edge(group->second.writer, node);
        group->second.readers.push_back(node);
      };
      for (const read& each : outline_.reads_of(node)) note_read(each.value);
      // Where `t_` is about, even asking for a size depends on the order.
      if (has_reshapes()) for_each_value(ir_.arguments(node), note_read);
      for (; write != aliases_[state_.body].writes.end() && write->call == node; ++write) {
        accesses& group = groups[aliases_.group(state_.body, write->value)];
        if (group.writer) state_.order.add_edge(group.writer, node);
        for (const node_id reader : std::exchange(group.readers, {})) state_.order.add_edge(reader, node);
        group.writer = node;
      }
    }
  }

  bool has_reshapes() {
    if (!reshapes_) {
      const std::vector<write_fact>& writes = aliases_[state_.body].writes;
      reshapes_ = std::any_of(writes.begin(), writes.end(), [](const write_fact& each) { return each.reshapes; });
    }
    return *reshapes_;
  }

  /// Says what each refused target does instead.
  void settle_fallbacks(node_id node, std::span<const target> targets, std::size_t copied_before) {
    const auto is_taken = [&](const target& each) { return state_[each].what != outcome::pure; };
    const bool any_taken = std::any_of(targets.begin(), targets.end(), is_taken);
    if (targets[0].kind == target_kind::twin && !targets[0].saves_copy) {
      const bool is_split = !std::all_of(targets.begin(), targets.end(), is_taken);
      if (!any_taken || !is_split || can_split(node)) return;
      for (const target& each : targets) state_[each].what = outcome::pure;
      return state_.copied_operands.resize(copied_before);
    }
    for (const target& each : targets) {
      if (is_taken(each)) continue;
      const bool can_rerun = factory_of(outline_, state_.body, each.base) != nullptr && each.result &&
                             region{outline_.layout(each.base)}.coincides({outline_.layout(each.result)});
      const bool is_undefined = can_rerun && factory_of(outline_, state_.body, each.base)->def.undefined;
      bool copies = false;
      switch (each.kind) {
        case target_kind::wrapped: copies = true; break;
        case target_kind::carry: copies = each.saves_copy && can_copy_carry(each); break;
        case target_kind::twin: copies = any_taken || (can_rerun && targets.size() == 1); break;
        case target_kind::scatter: copies = can_rerun && (is_undefined || !each.overwrites); break;
        case target_kind::clone: copies = can_rerun; break;
        case target_kind::operand: break;
      }
      if (state_[each].cause == copy_cause::declined && each.kind != target_kind::wrapped && !any_taken) copies = false;
      if (copies) state_[each].what = outcome::copied;
    }
    refuse_lost_siblings(targets, copied_before);
  }

  /// A target may have counted on a sibling being copied, or a copy having the result's layout.
  void refuse_lost_siblings(std::span<const target> targets, std::size_t copied_before) {
    const auto is_lost = [&](const target& each) {
      if (each.kind == target_kind::carry) return state_[each].is_spoiled && state_[each].what != outcome::copied;
      return each.kind == target_kind::twin && state_[each].what == outcome::copied && each.result &&
             (outline_.layout(each.result) == nullptr ||
              !same_strides(*outline_.layout(each.result), *places_.region_of(each.base).type) ||
              self_overlaps(*places_.region_of(each.base).type) != truth::no ||
              (state_.needs_offset(each.result) && outline_.layout(each.result)->offset != 0));
    };
    if (std::none_of(targets.begin(), targets.end(), is_lost)) return;
    state_.copied_operands.resize(copied_before);
    for (const target& each : targets) {
      decision& made = state_[each];
      if (!made.is_refused) made = {.cause = copy_cause::own_argument, .reader = each.call, .is_refused = true};
      made.is_spoiled = false;
      made.what = each.kind == target_kind::wrapped ? outcome::copied : outcome::pure;
    }
  }

  bool can_copy_carry(const target& carry) {
    const tensor_type& type = *outline_.layout(carry.base);
    return self_overlaps(type) == truth::no && state_.is_identity_unobserved(carry.call, carry.result) &&
           (!carry.result || region{&type}.coincides({outline_.layout(carry.result)}));
  }

  /// A foreach call can be split in two if all its tensors come in lists of one length.
  bool can_split(node_id node) const {
    const op_info& op = *ir_.op(node);
    const argument_span arguments = ir_.arguments(node);
    return op.def.elementwise && op.results.size() == 1 && op.results[0].list &&
           std::all_of(arguments.begin(), arguments.end(), [&](const argument& each) {
             return each.is_list() ? each.items().size() == outline_[node].target_count
                                   : !each.is_value() || ir_.type(each.node()).is_scalar();
           });
  }

  /// Offers each subgraph the operands that it may have, and withdraws those that bring nothing.
  void choose_subgraph_plans(node_id node, std::span<const target> targets) {
    const call_flow& flow = *aliases_.flow(node);
    small_vector<const target*, 4> offered;
    for (const target& each : targets) {
      if (each.kind < target_kind::carry || state_[each].what == outcome::pure) continue;
      if (planner_.can_specialize(flow) && state_.is_identity_unobserved(node, each.result)) {
        offered.push_back(&each);
      } else {
        withdraw(each);
      }
    }
    const bool observes = observes_aliasing(node);
    small_vector<std::size_t, 2> plans;
    for (std::size_t before = offered.size() + 1; offered.size() < before;) {
      before = offered.size();
      plans.clear();
      for (const binding_flow& subgraph : flow.subgraphs)
        plans.push_back(planner_.plan(subgraph.binding.body(), request_for(subgraph, offered, observes)));
      const auto is_useless = [&](const target* each) { return !pays_off(*each, flow, plans) && withdraw(*each); };
      offered.erase(std::remove_if(offered.begin(), offered.end(), is_useless), offered.end());
    }
    for (std::size_t i = 0; i < plans.size(); ++i)
      state_.callees.push_back({node, flow.subgraphs[i].binding.subgraph, plans[i]});
  }

  bool observes_aliasing(node_id call) const {
    // Without clones, all callers must ask the same of a body.
    if (!planner_.can_specialize(*aliases_.flow(call))) return true;
    bool observes = !state_.is_identity_unobserved(call, call);
    for (node_id item = aliases_[call].first_item; item; item = aliases_[item].next_item) {
      observes = observes || (outline_[item].is_live && !state_.is_identity_unobserved(call, item));
    }
    return observes;
  }

  bool withdraw(const target& each) {
    decision& made = state_[each];
    made.what = made.is_spoiled ? outcome::copied : outcome::pure;
    made.may_be_fresh = true;
    return true;
  }

  static std::optional<donation> donation_of(const target& each, const binding_flow& subgraph) {
    const auto& inputs = subgraph.binding.inputs;
    const auto input =
        std::find_if(inputs.begin(), inputs.end(), [&](const bound_input& in) { return in.operand == each.item; });
    if (input == inputs.end()) return std::nullopt;
    donation given{static_cast<std::uint32_t>(input - inputs.begin())};
    for (std::uint32_t j = 0; j < subgraph.results.size(); ++j) {
      const bound_result& result = subgraph.results[j];
      if (each.kind == target_kind::carry ? result.input == given.input : result.result == each.place) given.output = j;
    }
    return each.kind == target_kind::carry && given.output == nowhere ? std::nullopt : std::optional(given);
  }

  body_request request_for(const binding_flow& subgraph, const small_vector<const target*, 4>& offered,
                           bool observes) const {
    body_request request;
    request.observes_aliasing = observes;
    for (const target* each : offered) {
      if (const std::optional<donation> given = donation_of(*each, subgraph)) request.donations.push_back(*given);
    }
    request.stacks_results = !request.donations.empty() &&
                             std::all_of(subgraph.results.begin(), subgraph.results.end(),
                                         [](const bound_result& each) { return each.kind == slot_kind::stacked; });
    return request;
  }

  bool pays_off(const target& each, const call_flow& flow, const small_vector<std::size_t, 2>& plans) {
    bool lands = true;
    bool saves = false;
    for (std::size_t i = 0; i < plans.size(); ++i) {
      const std::optional<donation> given = donation_of(each, flow.subgraphs[i]);
      const body_plan& planned = planner_[plans[i]];
      if (!given) {
        lands = lands && each.kind == target_kind::carry;
        continue;
      }
      const auto& all = planned.request.donations;
      const donation_result& result =
          planned.results[static_cast<std::size_t>(std::find(all.begin(), all.end(), *given) - all.begin())];
      if (!result.is_sound) return false;
      lands = lands && result.lands;
      saves = saves || result.saved_a_copy;
    }
    decision& made = state_[each];
    made.may_be_fresh = !lands;
    if (lands) return saves || (made.what == outcome::in_place && state_.is_headed_home(each));
    return saves && each.kind != target_kind::carry &&
           (!each.result || eligibility(state_, each).result_placement().shift == 0);
  }

  void note_taken(const target& each) {
    const decision& made = state_[each];
    if (made.what != outcome::in_place && made.what != outcome::shared) return;
    const std::uint32_t home = places_.of(each.base).space;
    const bool is_written_later = eligibility(state_, each).is_result_written();
    if (made.what == outcome::in_place || is_written_later) places_.note_write(home, each.call);
    if (is_written_later) places_[home].is_frozen = places_.buffer(home).has_writes = true;
    // A collective writes all of its operand in either form.
    if (each.saves_copy && (!aliases_[each.call].has_effect || each.kind != target_kind::twin))
      places_[home].saved_a_copy = true;
  }

  /// Results are placed when their call runs, not when they are picked, since their memory is at risk from then on.
  void place_items(node_id call) {
    if (!aliases_[call].first_item) return;
    for (small_vector<node_id, 4> left{call}; !left.empty();) {
      const node_id next = left.back();
      left.pop_back();
      for (node_id item = aliases_[next].first_item; item; item = aliases_[item].next_item) {
        if (aliases_[item].link != link_kind::root || !outline_[item].is_live) continue;
        place_result(item, call);
        left.push_back(item);
      }
    }
  }

  void place_result(node_id result, node_id call) {
    const node_outline& version = outline_[result];
    if (!version.is_tracked) return;
    const target* maker = version.made_by == nowhere ? nullptr : &outline_.targets[version.made_by];
    const decision* made = maker == nullptr ? nullptr : &state_[*maker];
    const bool is_taken = made != nullptr && (made->what == outcome::in_place || made->what == outcome::shared);
    if (is_taken && !made->may_be_fresh)
      return places_.place(result, eligibility(state_, *maker).result_placement(), call);

    const bool is_cut_off =
        made != nullptr && maker->kind == target_kind::carry && made->what == outcome::copied && !made->may_be_fresh;
    const bool is_derived = is_taken || (version.first_link != nowhere && !is_cut_off) ||
                            (result == call && version.is_linked && !ir_.type(call).is_tensor());
    placement fresh = maker != nullptr && !is_taken ? fresh_placement(*maker) : placement{};
    fresh.space = places_.new_space(result, is_derived);
    if (aliases_[result].is_external) places_.make_external(fresh.space);
    if (is_cut_off) places_[fresh.space].group = nowhere;
    if (is_taken) places_.join(fresh.space, places_.of(maker->base).space);
    const std::vector<maybe_link>& links = aliases_[state_.body].links;
    for (std::size_t i = version.first_link; is_derived && i < links.size() && links[i].derived == result; ++i) {
      places_.join(fresh.space, places_.of(links[i].source).space);
    }
    for (const target& each : result == call && outline_.has_views_of_results(call) ? outline_.targets_of(call)
                                                                                    : std::span<const target>{}) {
      if (each.result != call && state_[each].what != outcome::copied)
        places_.join(fresh.space, places_.of(each.base).space);
    }
    places_.place(result, fresh, call);
  }

  /// A new tensor can still differ from its annotation, if its operand was moved or its copy starts at offset 0.
  placement fresh_placement(const target& maker) {
    const decision& made = state_[maker];
    const region base = places_.region_of(maker.base);
    const tensor_type* result = outline_.layout(maker.result);
    if (result == nullptr) return {};
    if (made.what == outcome::copied) {
      return {.shift =
                  state_.copy_keeps_offset(maker) ? base.type->offset + base.shift - result->offset : -result->offset};
    }
    if (maker.keeps_layout && self_overlaps(*base.type) != truth::yes) return {.shift = base.shift};
    if (places_.of(maker.base).layout == nullptr) return {};
    const unwrapped_call call = unwrap(ir_, maker.call);
    const auto type_of = [&](node_id value) -> const value_type& {
      return places_.of(value).layout != nullptr ? *plan_.keep(*places_.of(value).layout) : ir_.type(value);
    };
    const value_type* inferred = plan_.keep(infer(*call.op, call.arguments, type_of).type);
    if (inferred->is_tuple() && maker.place < inferred->elements().size())
      inferred = &inferred->elements()[maker.place];
    return {.layout =
                inferred->is_tensor() && !same_strides(inferred->tensor(), *result) ? &inferred->tensor() : nullptr};
  }

  body_state& state_;
  const graph_outline& outline_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  memory& places_;
  edit_plan& plan_;
  Planner& planner_;
  std::size_t retries_left_;
  std::unordered_map<std::uint32_t, const target*> waiting_;
  std::optional<bool> reshapes_;
};

}  // namespace hoplite::detail::reinplacing
