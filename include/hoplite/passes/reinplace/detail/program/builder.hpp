// Describes the operations that have regions, and ends the function.
#pragma once

#include <hoplite/passes/reinplace/detail/program/accesses.hpp>

namespace hoplite::detail::bufferizing {

class program_builder : public access_builder {
 public:
  using carry = tensor_program::carry;
  using region = tensor_program::region;

  results branch(const site& at, std::size_t count, function_ref<tensors(std::size_t)> describe) {
    if (count == 0) fail(at.name, " has no region");
    std::vector<argument> regions;
    std::vector<tensors> yields;
    for (std::size_t i = 0; i < count; ++i) {
      open_region();
      yields.push_back(localized(describe(i)));
      regions.push_back(close_region(yields.back()));
      if (yields[i].size() != yields[0].size()) fail("the regions of ", at.name, " yield different numbers of tensors");
    }
    wait_for_regions();
    results made{add(at, opcode::branch, {argument::list(regions), waits(at)}, {})};
    for (std::size_t i = 0; i < yields[0].size(); ++i) {
      small_vector<node_id, 2> choices;
      for (const tensors& each : yields) choices.push_back(each[i]);
      made.values.push_back(merge(made.operation, i, choices));
    }
    return made;
  }

  results loop(const site& at, opcode code, std::span<const carry> carries, region body) {
    const tensors arguments = open_loop(at, carries);
    return close_loop(at, code, carries, arguments, localized(body(arguments)));
  }

  /// As a loop that carries both what `before` takes and what it yields, in one carry where they are alike:
  ///
  ///     loop(a): b = before(a); yield branch(after(b), b)
  results while_loop(const site& at, std::span<const carry> carries, region before, region after) {
    tensors arguments = open_loop(at, carries);
    const tensors forwarded = localized(before(arguments));
    const std::vector<std::size_t> slots = slots_for(forwarded, arguments);
    std::vector<carry> all(carries.begin(), carries.end());
    for (std::size_t i = 0; i < forwarded.size(); ++i) {
      if (slots[i] < carries.size()) continue;
      all.push_back({{}, 0, constant_sizes(forwarded[i])});
      arguments.push_back(start_frame(graph_.input(row_major(named(all.back().sizes)), at.name)));
    }
    const site inside{at.name};
    const auto go_on_or_end = [&](std::size_t ends) {
      tensors next(arguments.size());
      if (ends != 0) {
        for (std::size_t i = 0; i < forwarded.size(); ++i) next[slots[i]] = forwarded[i];
      } else {
        tensors renamed;
        for (const node_id each : forwarded) renamed.push_back(add_view(inside, local(each), type(local(each))));
        next = after(renamed);
        if (next.size() != carries.size()) fail(at.name, " must yield a tensor for each carry");
        next.resize(arguments.size());
      }
      for (std::size_t i = 0; i < next.size(); ++i) {
        if (!next[i]) next[i] = allocate(inside, type(arguments[i]).sizes, tensor_program::contents::undefined);
      }
      return next;
    };
    const results next = branch({at.name, {}, true}, 2, go_on_or_end);
    notes(next.operation).is_made_up = true;
    const results whole = close_loop(at, opcode::loop, all, arguments, next.values);
    results made{whole.operation};
    for (const std::size_t slot : slots) made.values.push_back(whole.values[slot]);
    return made;
  }

  const description& finish(std::span<const operand> returned) {
    if (!is_in_top_region()) fail("a region is still open");
    givens uses;
    for (const operand& each : returned) {
      uses.push_back(use_of({each.tensor, each.tag}, local(each.tensor)));
      said_.returned.push_back(uses.back().stands_for);
    }
    note_uses({}, as_span(uses));
    graph_.close_region(list(as_span(uses)).items());
    said_.notes.resize(graph_.node_limit());
    return said_;
  }

 private:
  tensors localized(tensors values) {
    for (node_id& each : values) each = local(each);
    return values;
  }

  dims constant_sizes(node_id tensor) const {
    dims sizes = type(tensor).sizes;
    for (sym& size : sizes) size = size.is_constant() ? size : sym::unknown();
    return sizes;
  }

  bool is_all_of_frame(node_id tensor) { return same_layout(type(tensor), type(notes(tensor).frame)); }

  /// The outer tensor of which every region yields the same part, unchanged, if there is one.
  node_id common_base(const small_vector<node_id, 2>& choices) {
    node_id base;
    for (node_id each : choices) {
      if (type(each) != type(choices[0]) || is_all_of_frame(each)) return {};
      while (notes(each).viewed && each != notes(each).frame) each = notes(each).viewed;
      if (graph_.original(each) == each || (base && base != graph_.original(each))) return {};
      base = graph_.original(each);
      if (type(each) != type(local(base))) return {};
    }
    return local(base);
  }

  /// A result is typed as the outer tensor in whose buffer it may well lie: best one that a region has updated.
  node_id merge(node_id call, std::size_t position, const small_vector<node_id, 2>& choices) {
    if (const node_id base = common_base(choices)) {
      const node_id view = add_view({graph_.name(call), {&call, 1}}, base, type(choices[0]));
      notes(view).may_be_copy = true;
      return view;
    }
    dims sizes = type(choices[0]).sizes;
    node_id model;
    for (const node_id each : choices) {
      if (type(each).rank() != sizes.size()) sizes = {sym::unknown()};
      for (std::size_t dim = 0; dim < std::min(sizes.size(), type(each).rank()); ++dim) {
        if (sizes[dim] != type(each).sizes[dim]) sizes[dim] = sym::unknown();
      }
      const node_id frame = notes(each).frame;
      if (graph_.original(frame) != frame && is_all_of_frame(each) && (!model || each != frame)) model = local(frame);
    }
    const bool has_model = model && type(model).sizes == sizes;
    const node_id result = add_result(call, position, has_model ? type(model) : row_major(named(sizes)));
    has_model ? inherit(result, model) : void(start_frame(result));
    note_link({result, choices, true});
    const whereabouts lies = whereabouts_of_one(choices);
    notes(result).lies = lies;
    return result;
  }

  whereabouts whereabouts_of_one(const small_vector<node_id, 2>& choices) {
    whereabouts all = whereabouts_of(choices[0]);
    for (const node_id each : choices)
      all = {std::min(all.model, whereabouts_of(each).model), std::min(all.oldest, whereabouts_of(each).oldest)};
    const auto agrees = [&](node_id each) { return lies_at_or_after(each, all.model); };
    return {std::all_of(choices.begin(), choices.end(), agrees) ? all.model : node_id{}, all.oldest};
  }

  /// Sizes may change from trip to trip, so a carry has none but those that the host vouches for.
  tensors open_loop(const site& at, std::span<const carry> carries) {
    open_region();
    tensors arguments;
    for (const carry& each : carries)
      arguments.push_back(start_frame(graph_.input(row_major(named(each.sizes)), at.name)));
    return arguments;
  }

  /// A carry without a tensor starts undefined, and is none of the host's.
  results close_loop(const site& at, opcode code, std::span<const carry> carries, const tensors& arguments,
                     const tensors& yielded) {
    if (yielded.size() != carries.size()) fail(at.name, " must yield a tensor for each carry");
    const argument body = close_region(yielded);
    givens starts;
    for (std::size_t i = 0; i < carries.size(); ++i) {
      const carry& each = carries[i];
      if (!each.tensor) {
        starts.push_back({start_frame(add_helper(opcode::empty, {argument::list({})}, row_major(named(each.sizes))))});
        continue;
      }
      starts.push_back(use_of({each.tensor, each.tag, each.reads || notes(arguments[i]).is_read}, local(each.tensor)));
      said_.uses[starts[i].stands_for].is_carry = true;
      if (!said_.uses[starts[i].stands_for].needs_contents) forget_contents(at, starts[i]);
    }
    wait_for_regions();
    results made{add(at, code, {list(as_span(starts)), body, waits(at)}, {}, as_span(starts))};
    for (std::size_t i = 0; i < carries.size(); ++i) {
      const node_id start = starts[i].value.node();
      const node_id named_start = carries[i].tensor ? carries[i].tensor : start;
      const bool keeps_sizes =
          type(yielded[i]).sizes == type(arguments[i]).sizes || type(yielded[i]).sizes == type(start).sizes;
      const node_id result =
          add_result(made.operation, i, keeps_sizes ? type(start) : row_major(named(carries[i].sizes)));
      keeps_sizes ? inherit(result, start) : void(start_frame(result));
      if (const whereabouts lies = whereabouts_of(named_start); lies_at_or_after(yielded[i], arguments[i]))
        notes(result).lies = lies;
      note_link({arguments[i], {yielded[i]}});
      note_link({arguments[i], {named_start}, false, starts[i].stands_for});
      note_link({result, {yielded[i]}});
      note_link({result, {named_start}, true, starts[i].stands_for, {graph_.original(yielded[i]), arguments[i]}});
      made.values.push_back(result);
    }
    return made;
  }

  /// A loop that needs only the buffer of a carry gets it overwritten, and so is no reader of it.
  void forget_contents(const site& at, given& start) {
    const argument none = argument::list({});
    const node_id old = start.value.node();
    const node_id blank = add_helper(opcode::overwrite, {old, none, none, none}, type(old), at.name);
    note_uses(blank, {&start, 1});
    inherit(blank, old);
    start.value = blank;
  }

  /// For each tensor that `before` yields: the carry that it is made from, or else a free one of its constant sizes, or
  /// else a new one.
  std::vector<std::size_t> slots_for(const tensors& forwarded, const tensors& arguments) {
    constexpr std::size_t none = ~std::size_t{0};
    std::map<node_id, std::size_t> free;
    for (std::size_t i = 0; i < arguments.size(); ++i) free[arguments[i]] = i;
    std::vector<std::size_t> slots;
    for (const node_id each : forwarded) {
      const auto own = is_all_of_frame(each) ? free.extract(notes(each).frame) : decltype(free)::node_type{};
      slots.push_back(own ? own.mapped() : none);
    }
    std::multimap<std::string, std::size_t> by_sizes;
    for (const auto& [tensor, slot] : free) by_sizes.emplace(to_string(type(tensor).sizes), slot);
    std::size_t count = arguments.size();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i] != none) continue;
      const auto alike = by_sizes.extract(to_string(type(forwarded[i]).sizes));
      slots[i] = alike ? alike.mapped() : count++;
    }
    return slots;
  }
};

}  // namespace hoplite::detail::bufferizing
