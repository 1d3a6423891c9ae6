// Builds a body's outline: backwards for liveness, targets and reads, then forwards for lineages.
#pragma once

#include <numeric>

#include <hoplite/passes/detail/reinplace/target_finder.hpp>

namespace hoplite::detail::reinplacing {

class outliner {
 public:
  outliner(graph_outline& outline, target_finder& finder, body_id body)
      : outline_(outline),
        aliases_(outline.aliases),
        ir_(outline.ir),
        finder_(finder),
        body_id_(body),
        body_(outline.bodies[body.index]),
        links_(aliases_[body].links),
        links_left_(links_.size()) {}

  void run() {
    body_.first_target = count(outline_.targets);
    body_.first_read = count(outline_.reads);
    note_outputs();
    const std::span<const node_id> nodes = ir_.nodes(body_id_);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) visit(*node);
    body_.target_count = count(outline_.targets) - body_.first_target;
    body_.read_count = count(outline_.reads) - body_.first_read;
    order_writes();
    trace_lineages();
    if (body_id_ != ir_.entry()) make_offers();
  }

 private:
  template <class List>
  static std::uint32_t count(const List& list) {
    return static_cast<std::uint32_t>(list.size());
  }

  void add_read(node_id reader, node_id value, std::uint32_t claim, std::uint32_t place) {
    const auto position = reader ? ir_.position(reader) : count(ir_.values(body_id_));
    node_outline& version = outline_.version(value);
    outline_.reads.push_back({reader, value, position, claim, place, version.first_read});
    version.first_read = count(outline_.reads) - 1;
    version.last_read = std::max(version.last_read, position);
    version.is_stored_once = false;
    if (claim != nowhere) version.first_claim = position;
    if (claim == nowhere || !outline_.targets[claim].overwrites || value != aliases_.root(value))
      version.is_contents_read = true;
  }

  void note_outputs() {
    for_each_value(ir_.outputs(body_id_), [&](node_id output) {
      outline_[output].is_live = true;
      if (!has_storage(ir_.type(output))) return;
      add_read({}, output, nowhere, nowhere);
      node_outline& version = outline_.version(output);
      version.escape = ir_.position(aliases_.root(output));
      version.returns_offset = true;
      version.feeds_store = body_id_ != ir_.entry();
    });
  }

  void visit(node_id node) {
    node_outline& own = outline_[node];
    const value_facts& facts = aliases_[node];
    own.is_live = own.is_live || facts.has_effect || facts.writes;
    follow_links(node);
    if (!own.is_live) return;
    if (facts.link != link_kind::root) outline_[facts.parent].is_live = true;
    for_each_value(ir_.arguments(node), [&](node_id operand) { outline_[operand].is_live = true; });

    own.has_views_of_results = facts.views_own_bases && has_live_derived_result(node);
    own.targets = count(outline_.targets);
    finder_.find(node, aliases_[body_id_].is_recast);
    own.target_count = count(outline_.targets) - own.targets;
    for (std::uint32_t i = 0; i < own.target_count; ++i) note_target(own.targets + i);

    own.own_reads = count(outline_.reads);
    if (facts.link == link_kind::view) note_view(node);
    if (!has_role(ir_.op(node), role::getitem)) note_reads(node);
    own.own_read_count = count(outline_.reads) - own.own_reads;
  }

  bool has_live_derived_result(node_id wrapper) const {
    const auto first_base = static_cast<std::int64_t>(first_base_result(unwrap(ir_, wrapper), aliases_.flow(wrapper)));
    for (node_id item = aliases_[wrapper].first_item; item; item = aliases_[item].next_item) {
      if (outline_[item].is_live && aliases_[item].is_derived && ir_.arguments(item)[1].as_integer() < first_base)
        return true;
    }
    return false;
  }

  /// What befalls a derived value befalls its sources.
  void follow_links(node_id node) {
    for (; links_left_ > 0 && links_[links_left_ - 1].derived == node; --links_left_) {
      node_outline& derived = outline_[node];
      if (!derived.is_live) continue;
      node_outline& source = outline_.version(links_[links_left_ - 1].source);
      derived.first_link = static_cast<std::uint32_t>(links_left_ - 1);
      derived.is_tracked = source.is_tracked = source.is_linked = source.needs_offset = source.is_viewed = true;
      source.last_read = std::max(source.last_read, derived.last_read);
      // After zero trips, an output of the top graph is the loop's initial value, wherever that lives.
      if (!links_[links_left_ - 1].only_on_zero_trips || body_id_ != ir_.entry())
        source.escape = join_escapes(source.escape, derived.escape);
    }
  }

  void note_view(node_id view) {
    const node_id root = aliases_.root(view);
    const tensor_type* type = outline_.layout(view);
    const tensor_type* whole = outline_.layout(root);
    outline_[root].is_viewed = true;
    if (type != nullptr && whole != nullptr && type->dtype != whole->dtype) {
      outline_[root].needs_offset = true;
      if (element_size(type->dtype) != element_size(whole->dtype)) outline_[root].needs_unit_strides = true;
      if (outline_[root].needs_unit_strides && body_id_ != ir_.entry()) outline_.subgraphs_change_element_size = true;
    }
  }

  void note_target(std::uint32_t index) {
    target& added = outline_.targets[index];
    node_outline& base = outline_.version(added.base);
    base.is_tracked = true;
    added.chain = index;
    // A pure call copies all of its base's storage. That can show only in a graph that looks outside its tensors.
    const bool owns_storage = added.base == aliases_.root(added.base) && !aliases_[added.base].is_external &&
                              !aliases_[added.base].is_derived && !added.keeps_layout;
    added.overreaches = added.overreaches || (aliases_.has_overreach() && !owns_storage);
    // Other results of the call may be views of this one.
    const bool has_aliases = outline_.has_views_of_results(added.call);
    base.needs_offset = base.needs_offset || has_aliases;
    if (added.source) outline_.version(added.source).feeds_store = true;
    if (!added.result) return;
    node_outline& result = outline_[added.result];
    result.made_by = index;
    result.is_tracked = true;
    result.needs_offset = result.needs_offset || has_aliases;
    result.is_viewed = result.is_viewed || has_aliases;
    base.feeds_store = base.feeds_store || result.feeds_store;
    base.leads_out = base.leads_out || result.leads_out || result.escape != stays_inside;
    base.needs_unit_strides = base.needs_unit_strides || result.needs_unit_strides;
    if (added.keeps_layout) {
      base.needs_offset = base.needs_offset || result.needs_offset;
      base.returns_offset = base.returns_offset || result.returns_offset;
    }

    const read* only = result.first_read == nowhere ? nullptr : &outline_.reads[result.first_read];
    if (only == nullptr || only->next != nowhere || only->value != added.result || result.is_linked) return;
    const target* next = only->claim == nowhere ? nullptr : &outline_.targets[only->claim];
    if (added.kind == target_kind::scatter && next != nullptr && next->kind == target_kind::scatter) {
      added.next_in_chain = only->claim;
      added.chain = next->chain;
    }
    const bool passes_on = next != nullptr && (next->kind == target_kind::twin || next->kind == target_kind::clone) &&
                           !next->keeps_layout && next->result && outline_[next->result].is_relocatable;
    result.is_relocatable =
        added.kind < target_kind::carry && !result.is_viewed && (result.is_stored_once || passes_on);
  }

  void note_reads(node_id node) {
    const op_info* op = ir_.op(node);
    const argument_span given = ir_.arguments(node);
    if (op == nullptr) return note_arguments(node, nullptr, given);
    const unwrapped_call call = unwrap(ir_, node);
    next_target_ = 0;
    if (call.wrapper == role::with_effects) note_arguments(node, nullptr, given.first(1));
    if (!call.bases.empty()) note_arguments(node, nullptr, call.bases);
    note_arguments(node, call.op, call.arguments);

    const bool stores =
        op->role == role::copy_into || (outline_[node].target_count == 1 && outline_.targets_of(node)[0].source);
    if (stores && given[1].is_value()) {
      outline_.version(given[1].node()).feeds_store = outline_.version(given[1].node()).is_stored_once = true;
    }
  }

  void note_arguments(node_id node, const op_info* op, argument_span arguments) {
    const value_facts& facts = aliases_[node];
    const op_info* outer = ir_.op(node);
    // A subgraph's inputs, and what a kept wrapper or an unclaimed copy returns, are typed with these offsets.
    const bool fixes_offsets =
        outer == nullptr || facts.flow != nowhere || outer->def.addresses_storage ||
        (!outline_[node].is_lowered && (outer->takes_code || outer->role == role::kernel_functional)) ||
        (outline_[node].target_count == 0 && (outer->def.keeps_layout || outer->view));
    for (std::size_t parameter = 0; parameter < arguments.size(); ++parameter) {
      const argument& given = arguments[parameter];
      for_each_leaf(arguments.subspan(parameter, 1), [&](const argument& leaf) {
        if (!leaf.is_value() || !has_storage(ir_.type(leaf.node()))) return;
        node_outline& version = outline_.version(leaf.node());
        version.needs_offset =
            version.needs_offset || (fixes_offsets && (parameter == 0 || op == nullptr || op->takes_code || !op->view));
        if (facts.flow != nowhere && outline_.subgraphs_change_element_size) version.needs_unit_strides = true;
        const std::uint32_t claim = claim_of(node, leaf);
        const bool is_viewed =
            facts.link == link_kind::view && !facts.writes && op != nullptr && parameter == op->aliases[0].parameter;
        const bool is_overwritten = facts.writes && op != nullptr && op->overwritten[parameter];
        if (claim == nowhere &&
            (is_viewed || is_overwritten || outline_[node].is_blank || (op != nullptr && op->shape_only[parameter]))) {
          version.is_viewed = true;
          return;
        }
        const bool is_listed =
            given.is_list() && &leaf >= given.items().data() && &leaf < given.items().data() + given.items().size();
        add_read(node, leaf.node(), claim,
                 is_listed ? static_cast<std::uint32_t>(&leaf - given.items().data()) : nowhere);
      });
    }
  }

  /// Targets nearly always come in the order of their operands.
  std::uint32_t claim_of(node_id node, const argument& leaf) {
    const std::span<const target> targets = outline_.targets_of(node);
    if (next_target_ < targets.size() && targets[next_target_].item == &leaf)
      return outline_.index_of(targets[next_target_++]);
    if (aliases_[node].flow == nowhere) return nowhere;
    const auto found =
        std::find_if(targets.begin(), targets.end(), [&](const target& each) { return each.item == &leaf; });
    return found == targets.end() ? nowhere : outline_.index_of(*found);
  }

  void order_writes() {
    for (const node_id input : ir_.inputs(body_id_)) {
      if (aliases_[input].is_entangled) outline_[input].is_tracked = true;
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
      outline_.version(write->value).is_tracked = true;
    }
  }

  void trace_lineages() {
    outline_.lineages.resize(outline_.targets.size());
    for (std::uint32_t i = body_.first_target + body_.target_count; i-- > body_.first_target;) {
      const target& each = outline_.targets[i];
      if (!each.result) continue;
      const tensor_type* result = outline_.layout(each.result);
      const tensor_type* base = outline_.layout(each.base);
      lineage& traced = outline_.lineages[i] = {each.result};
      if (result == base || (result != nullptr && result->dtype == base->dtype && same_strides(*result, *base))) {
        traced = outline_.lineage_of(each.base);
        traced.shift += base->offset - result->offset;
        traced.saves_copy = traced.saves_copy || each.saves_copy;
      }
    }
  }

  void make_offers() {
    const std::span<const node_id> inputs = ir_.inputs(body_id_);
    body_.offers.resize(inputs.size());
    const auto offer_for = [&](node_id value) -> input_offer* {
      const node_id root = outline_.lineage_of(value).root;
      const bool is_free =
          ir_.position(root) < inputs.size() && !aliases_[root].is_entangled && !aliases_[root].is_unruly;
      return is_free ? &body_.offers[ir_.position(root)] : nullptr;
    };
    for (const target& each : std::span(outline_.targets).subspan(body_.first_target)) {
      if (input_offer* offer = each.saves_copy ? offer_for(each.base) : nullptr) offer->saves_copy = true;
    }
    const argument_span outputs = elements_of(ir_.outputs(body_id_));
    for (std::uint32_t j = 0; j < outputs.size(); ++j) {
      input_offer* offer = outputs[j].is_value() ? offer_for(outputs[j].node()) : nullptr;
      if (offer == nullptr || offer->output != nowhere) continue;
      const lineage traced = outline_.lineage_of(outputs[j].node());
      if (region{outline_.layout(traced.root)}.coincides({outline_.layout(outputs[j].node()), traced.shift}))
        offer->output = j;
    }
  }

  graph_outline& outline_;
  const alias_analysis& aliases_;
  const ir_index& ir_;
  target_finder& finder_;
  body_id body_id_;
  body_outline& body_;
  const std::vector<maybe_link>& links_;
  std::size_t links_left_;
  std::size_t next_target_ = 0;
};

}  // namespace hoplite::detail::reinplacing
