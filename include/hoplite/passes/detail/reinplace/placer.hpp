// Gives each input and each result its place in memory.
#pragma once

#include <hoplite/passes/detail/edit_plan.hpp>
#include <hoplite/passes/detail/reinplace/target_site.hpp>

namespace hoplite::detail::reinplacing {

class placer : body_context {
 public:
  placer(body_state& state, edit_plan& plan) : body_context(state), plan_(plan) {}

  void place_inputs() {
    const std::span<const node_id> inputs = ir_.inputs(state_.body);
    std::vector<bool> is_donated(state_.request.donations.empty() ? 0 : inputs.size());
    for (const donation& each : state_.request.donations) is_donated[each.input] = true;
    // By group. The input that names a group may be untracked, and then has no home.
    small_vector<std::uint32_t, 16> first_home(inputs.size(), nowhere);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const bool donated = !is_donated.empty() && is_donated[i];
      if (!outline_[inputs[i]].is_tracked && !donated) continue;
      const std::uint32_t home = places_.new_space(inputs[i], aliases_[inputs[i]].is_entangled);
      if (!donated || aliases_[inputs[i]].is_entangled) places_.make_external(home);
      std::uint32_t& first = first_home[aliases_.group(state_.body, inputs[i])];
      if (first == nowhere) first = home;
      if (aliases_[inputs[i]].is_entangled) places_.join(home, first);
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
    const bool is_taken = made != nullptr && made->takes_base();
    if (is_taken && !made->may_be_fresh)
      return places_.place(result, target_site(state_, *maker).result_placement(), call);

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

 private:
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
    // Only an expanded base gives a result with a layout of its own. Windows keep theirs.
    if (maker.keeps_layout && (same_strides(*result, *base.type) || self_overlaps(*base.type) != truth::yes))
      return {.shift = base.shift};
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

  edit_plan& plan_;
};

}  // namespace hoplite::detail::reinplacing
