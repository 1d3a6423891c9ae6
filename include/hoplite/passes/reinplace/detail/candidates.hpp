// Finds, from traits alone, the operands that a pure call could write in place.
#pragma once

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/reinplace/detail/out_candidates.hpp>
#include <hoplite/passes/reinplace/detail/subgraph_candidates.hpp>
#include <hoplite/passes/reinplace/types.hpp>

namespace hoplite::detail::reinplacing {

/// Needs the facts of everything after the call, and of its subgraphs.
class candidate_finder : candidate_list {
 public:
  candidate_finder(graph_facts& facts, edit_plan& plan, const reinplace_params& params)
      : candidate_list(facts, {}),
        plan_(plan),
        write_in_subgraphs_(params.write_in_subgraphs),
        reuse_buffers_(params.reuse_buffers),
        lower_peak_(params.lower_peak),
        policy_(params.policy) {}

  /// Under autocast a twin may compute in another dtype than its pure operator, and under vmap at other sizes.
  void find(node_id node, bool has_loose_types) {
    const op_info* op = ir_.op(node);
    if (op == nullptr || aliases_[node].link != link_kind::root) return;
    if (op->joined_view) return out_candidate_finder(facts_, node).add_home(plan_, policy_);
    if (!op->in_place && !op->out && !op->view && !op->takes_code && op->role != role::clone &&
        op->role != role::kernel_functional)
      return;
    node_ = node;
    const unwrapped_call call = unwrap(ir_, node);
    const call_flow* flow = aliases_.flow(node);
    if (aliases_[node].writes && flow == nullptr) return;
    if (op->role == role::copy || !op->def.scatter_of.empty()) return add_scatter(*op);
    if (op->role == role::clone) return add_clone();
    if (!is_taken_apart(node)) return;

    const bool has_out_twin =
        op->out && facts_.adds_nodes && !has_loose_types && !op->has_effect && !aliases_[node].may_alias;
    if (has_out_twin && !op->def.copies_base && (lower_peak_ || op->results.size() > 1) &&
        out_candidate_finder(facts_, node).add_destinations())
      return;
    if (has_out_twin && prefers_out_twin(*op) && out_candidate_finder(facts_, node).add_spare_operand()) return;
    if (call.wrapper == role::functional_v2) {
      add_bases(call, flow);
    } else if (call.wrapper == role::functional_v1) {
      add_written_arguments(call);
    } else if (op->role == role::kernel_functional) {
      add_pointers();
    } else if (call.op->in_place && call.op->def.effects != effect::random &&
               (!has_loose_types || call.op->def.copies_base)) {
      add_twin(call);
    }
    const bool stays_wrapped = call.wrapper != role::none && !facts_[node].is_lowered;
    if (flow != nullptr && write_in_subgraphs_ && !stays_wrapped && !facts_.is_exposed[node])
      subgraph_candidate_finder(facts_, node).add_operands(*flow);
  }

 private:
  /// Whether a copy that is laid out by the operand's type is surely the one that a wrapper or a twin would make.
  bool can_be_copied(const argument& item) const {
    if (!is_tensor(item) || facts_.hidden.may_repeat[item.node()] || facts_.hidden.is_lazy[item.node()]) return false;
    const node_id value = item.node();
    const tensor_type& type = *facts_.layout(value);
    const tensor_type* whole = facts_.layout(aliases_.root(value));
    if (facts_.hidden.may_be_compacted[value] && (whole == nullptr || !is_compact(*whole))) return false;
    // One with repeated elements is made from a run of the storage, whose length must be a constant.
    if (&type != last_distinct_ && repeats_elements(type)) return is_static(type) && facts_.promised()[value];
    last_distinct_ = &type;
    return true;
  }

  /// Whether the in-place twin, if there is one, has neither a dead operand to write nor a chance of a destination.
  bool prefers_out_twin(const op_info& op) const {
    if (!lower_peak_ || !op.def.elementwise || op.returns_several() || op.def.copies_base) return false;
    if (!op.in_place) return true;
    const argument& first =
        ir_.arguments(node_)[static_cast<std::size_t>(std::countr_zero(ir_.ops()[op.in_place].written.bits()))];
    if (!is_tensor(first) || facts_.layout(node_) == nullptr) return true;
    if (is_spare_operand(facts_, first.node(), node_)) return false;
    return (!facts_[node_].feeds_store && !reuse_buffers_) ||
           !same_sizes(*facts_.layout(first.node()), *facts_.layout(node_));
  }

  bool is_taken_apart(node_id value) const {
    return !value || ir_.type(value).is_tensor() || (aliases_[value].uses == 0 && !aliases_[value].is_read_whole);
  }

  void add_scatter(const op_info& op) {
    const argument_span arguments = ir_.arguments(node_);
    if (!is_tensor(arguments[0]) || !is_tensor(arguments[1]) || !ir_.type(node_).is_tensor()) return;
    const tensor_type* written = facts_.layout(arguments[0].node());
    if (op.role != role::copy) {
      small_vector<argument, 6> of_view(arguments.begin() + 1, arguments.end());
      of_view[0] = arguments[0];
      const auto type_of = [&](node_id value) -> const value_type& { return ir_.type(value); };
      const value_type& source = ir_.type(arguments[1].node());
      value_type view = infer(ir_.ops()[op.view], as_span(of_view), type_of, &source).type;
      if (!view.is_tensor() || view.tensor().rank() != source.tensor().rank()) return;
      // The two must have equal sizes, and the source's may know of guards that the rule doesn't.
      if (view.tensor().sizes != source.tensor().sizes && !is_static(view.tensor())) {
        tensor_type sized = view.tensor();
        sized.sizes = source.tensor().sizes;
        view = sized;
      }
      written = &plan_.keep(view)->tensor();
    }
    candidate& added = add(candidate_kind::scatter, arguments[0], node_);
    add_part(added, written);
    added.source = arguments[1].node();
    added.keeps_layout = true;
    added.overwrites = written == facts_.layout(added.base) || same_layout(*written, *facts_.layout(added.base));
    added.overreaches = op.def.addresses_storage && write_overreaches(facts_.layout(added.base), written);
  }

  void add_clone() {
    const argument& source = ir_.arguments(node_)[0];
    if (!is_tensor(source) || !ir_.type(node_).is_tensor()) return;
    const tensor_type& type = ir_.type(node_).tensor();
    const auto can_be_remade = [&] {
      return is_static(type) ||
             (type.strides == facts_.layout(source.node())->strides && !facts_.gains_promise(node_, source.node()));
    };
    if (!facts_[node_].is_contents_read && !facts_.has_wishes(node_) && can_be_remade()) {
      facts_[node_].is_blank = true;
    } else {
      add_whole(candidate_kind::clone, source, node_);
    }
  }

  /// Calls `visit(parameter, item, slot, result)` for each written tensor, given where each parameter's result is.
  /// Returns false, before any call, if some result cannot be mapped.
  template <class ResultOf, class Visit>
  bool for_each_result(const op_info& writer, argument_span arguments, ResultOf result_of, Visit visit) const {
    for (const bool visits : {false, true}) {
      for (std::size_t parameter = 0, k = 0; parameter < arguments.size(); ++parameter) {
        if (!writer.written[parameter]) continue;
        const node_id result = result_of(k++);
        const argument& given = arguments[parameter];
        if (given.is_list() ? !is_taken_apart(result) : !given.is_none() && !can_be_copied(given)) return false;
        if (visits && given.is_value()) visit(parameter, given, slot_id{}, result);
        const item_table items(facts_, visits && given.is_list() ? result : node_id{});
        for (std::size_t place = 0; place < given.items().size(); ++place) {
          const argument& item = given.items()[place];
          if (!item.is_none() && !can_be_copied(item)) return false;
          if (visits && item.is_value()) visit(parameter, item, slot_id(place), items[place]);
        }
      }
    }
    return true;
  }

  void add_twin(const unwrapped_call& call) {
    const op_info& pure = *call.op;
    const op_info& twin = ir_.ops()[pure.in_place];
    const bool has_token = call.wrapper == role::with_effects;
    bool is_wanted = pure.def.copies_base || reuse_buffers_ || facts_.has_wishes(node_);
    if (!is_wanted && !lower_peak_ && !pure.returns_several() && !facts_[node_].feeds_store) return;
    if (has_token && (pure.results.size() != 1 || twin.results.size() != 1)) return;
    const item_table items(facts_, pure.results.size() > 1 || has_token ? node_ : node_id{});
    const bool is_spread = has_token && pure.results[0].list && !(items[1] && !ir_.type(items[1]).is_tensor());
    const std::size_t fresh = count_fresh_results(twin);
    const auto result_of = [&](std::size_t k) {
      return is_spread ? node_id{} : has_token ? items[1] : pure.results.size() == 1 ? node_ : items[fresh + k];
    };
    const candidate_id first = facts_.candidates.next_id();
    const std::size_t first_part = facts_.parts.size();
    bool has_spare = false;

    for_each_result(twin, call.arguments, result_of,
                    [&](std::size_t parameter, const argument& item, slot_id slot, node_id result) {
                      candidate& added =
                          add_whole(candidate_kind::twin, item, is_spread ? items[1 + slot.index] : result);
                      added.slot = slot;
                      added.saves_copy = pure.def.copies_base;
                      added.overwrites = pure.overwritten[parameter];
                      added.keeps_layout = pure.def.keeps_layout;
                      is_wanted = is_wanted || (added.result && facts_[added.result].feeds_store);
                      has_spare = has_spare || (lower_peak_ && is_spare_operand(facts_, added.base, added.result));
                    });
    if (is_wanted) return;
    for (candidate& each : facts_.candidates[facts_.candidates.since(first)]) each.is_spare = true;
    if (has_spare) return;
    facts_.candidates.resize(first.index);
    facts_.parts.resize(first_part);
  }

  void add_written_arguments(const unwrapped_call& call) {
    const item_table items(facts_, node_);
    const auto result_of = [&](std::size_t k) { return items[first_base_result(call, nullptr) + k]; };
    facts_[node_].is_lowered =
        for_each_result(*call.op, call.arguments, result_of,
                        [&](std::size_t parameter, const argument& item, slot_id slot, node_id result) {
                          candidate& added = add_whole(candidate_kind::wrapped, item, result);
                          added.slot = slot;
                          added.overwrites = call.op->overwritten[parameter];
                          added.keeps_layout = true;
                        });
  }

  void add_pointers() {
    bool typed = true;
    for_each_pointer(ir_, node_, "tensors_to_clone",
                     [&](auto&, const argument& item) { typed = typed && can_be_copied(item); });
    facts_[node_].is_lowered = typed;
    if (!typed) return;
    for_each_pointer(ir_, node_, "tensors_to_clone", [&](const argument& key, const argument& item) {
      node_id result;
      for (node_id each = aliases_[node_].first_item; each; each = aliases_[each].next_item) {
        if (facts_.is_live[each] && ir_.arguments(each)[1] == key) result = each;
      }
      add_whole(candidate_kind::wrapped, item, result).keeps_layout = true;
    });
  }

  struct encoded_write {
    std::size_t base = 0;
    std::size_t turn = 0;  ///< in the order of the arguments
    const tensor_type* layout = nullptr;
    slot_id slot{};
    bool overwrites = false;
  };

  struct base_use {
    bool is_read = false;
    bool overreaches = false;
  };

  /// Lists what a v2 call writes. Returns false if some view cannot be laid out.
  bool decode(const unwrapped_call& call, const call_flow* flow, std::vector<encoded_write>& writes,
              small_vector<base_use, 8>& uses) {
    for (std::size_t parameter = 0; parameter < call.arguments.size(); ++parameter) {
      const argument& given = call.arguments[parameter];
      for (const argument& item : elements_of(given)) {
        if (!item.is(argument_kind::base_view) || base_view::decode(item).form == view_form::fresh) continue;
        const base_view view = base_view::decode(item);
        const node_id base = base_of(ir_, node_, call, view);
        const tensor_type* layout = facts_.layout(base);
        if (view.form >= view_form::slice) {
          const std::optional<tensor_type> decoded = layout_of(ir_, view, *layout);
          if (!decoded) return false;
          layout = &plan_.keep(*decoded)->tensor();
        }
        if (view.form == view_form::as_strided) {
          facts_.demands.demand_offset(base);
          if (write_overreaches(facts_.layout(base), layout)) uses[view.base].overreaches = true;
        }
        const bool is_written = flow != nullptr ? flow->writes(&item) : call.op->writes(call.arguments, parameter);
        if (!is_written || !call.op->overwritten[parameter]) uses[view.base].is_read = true;
        const slot_id slot =
            given.is_list() ? slot_id(static_cast<std::size_t>(&item - given.items().data())) : slot_id{};
        if (is_written) writes.push_back({view.base, writes.size(), layout, slot, call.op->overwritten[parameter]});
      }
    }
    return true;
  }

  void add_bases(const unwrapped_call& call, const call_flow* flow) {
    if (flow != nullptr && (!write_in_subgraphs_ || flow->returns_bare || flow->has_own_results)) return;
    if (!std::all_of(call.bases.begin(), call.bases.end(), [&](const argument& base) { return can_be_copied(base); }))
      return;
    small_vector<base_use, 8> uses(call.bases.size());
    writes_.clear();
    if (!decode(call, flow, writes_, uses)) return;
    std::sort(writes_.begin(), writes_.end(), [](const encoded_write& a, const encoded_write& b) {
      return a.base != b.base ? a.base < b.base : a.turn < b.turn;
    });

    const item_table items(facts_, node_);
    auto write = writes_.begin();
    for (std::size_t i = 0; i < call.bases.size(); ++i) {
      candidate& added = add(candidate_kind::wrapped, call.bases[i], items[first_base_result(call, flow) + i]);
      added.keeps_layout = true;
      added.overreaches = uses[i].overreaches;
      for (; write != writes_.end() && write->base == i; ++write) {
        add_part(added, write->layout);
        added.slot = write->slot;
        added.overwrites = added.overwrites || (write->overwrites && !uses[i].is_read &&
                                                region{write->layout}.holds({facts_.layout(added.base)}));
      }
    }
    facts_[node_].is_lowered = true;
    if (count_fresh_outputs(call) == 0) return;
    facts_[node_].is_tracked = true;
    for (node_id item = aliases_[node_].first_item; item; item = aliases_[item].next_item)
      facts_[item].is_tracked = true;
  }

  edit_plan& plan_;
  bool write_in_subgraphs_;
  bool reuse_buffers_;
  bool lower_peak_;
  function_ref<bool(const reinplace_candidate&)> policy_;
  std::vector<encoded_write> writes_;
  mutable const tensor_type* last_distinct_ = nullptr;  ///< runs of calls mostly have one type
};

}  // namespace hoplite::detail::reinplacing
