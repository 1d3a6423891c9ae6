// Describes the operations that have no regions.
#pragma once

#include <hoplite/passes/reinplace/detail/program/recorder.hpp>

namespace hoplite::detail::bufferizing {

class access_builder : public recorder {
 public:
  using operand = tensor_program::operand;
  using results = tensor_program::results;

  node_id top_argument(const dims& sizes, bool is_writable, std::string_view name) {
    if (!is_in_top_region()) fail(name, ": only the top region is given its arguments one by one");
    if (is_writable) said_.writable_arguments.push_back(said_.arguments.size());
    const node_id made = start_frame(graph_.input(row_major(named(sizes)), name));
    notes(made).is_writable = is_writable;
    return said_.arguments.emplace_back(made);
  }

  node_id allocate(const site& at, const dims& sizes, tensor_program::contents holding) {
    const tensor_type result = row_major(named(sizes));
    const bool is_constant = holding == tensor_program::contents::constant;
    const bool is_undefined = holding == tensor_program::contents::undefined;
    const node_id made = is_constant ? add(at, opcode::constant, {argument::string(new_name()), {}, waits(at)}, result)
                                     : add(at, is_undefined ? opcode::empty : opcode::fresh, {waits(at)}, result);
    notes(made).is_constant = is_constant;
    notes(made).is_undefined = is_undefined;
    notes(made).is_writable = !is_constant;
    notes(made).lies.oldest = made;
    return start_frame(made);
  }

  node_id slice(const site& at, const operand& of) {
    if (!of.part) fail(at.name, ": a slice needs a part");
    const node_id base = local(of.tensor);
    const node_id made = add_view(at, base, part_of(type(base), *of.part));
    notes(made).slices = said_.uses.add({made, of.tensor, of.tag});
    notes(made).unshaped = {};
    return made;
  }

  node_id reshape(const site& at, node_id tensor, const dims& sizes) {
    const node_id base = local(tensor);
    const node_id unshaped = notes(base).unshaped ? notes(base).unshaped : base;
    std::optional<tensor_type> result = type(has_sizes_of(type(base), sizes) ? base : unshaped);
    if (!has_sizes_of(*result, sizes)) result = reshaped(type(base), named(sizes));
    if (!result) return any_of(at, {&tensor, 1}, sizes);
    const node_id made = add_view(at, base, *result);
    said_.links.back().is_whole = true;
    notes(made).unshaped = unshaped;
    notes(made).may_be_copy = true;
    return made;
  }

  node_id any_of(const site& at, std::span<const node_id> sources, const dims& sizes) {
    givens all;
    for (const node_id each : sources) {
      all.push_back({local(each)});
      note_read(each);
    }
    const node_id made = add(at, opcode::any_of, {list(as_span(all)), waits(at)}, row_major(named(sizes)));
    note_link({made, {sources.begin(), sources.end()}});
    return start_frame(made);
  }

  /// Without a source, the operation computes the part.
  node_id insert(const site& at, const operand* source, const operand& into) {
    if (!into.part || !into.writes) fail(at.name, ": an insertion needs a part to write");
    const node_id base = local(into.tensor);
    const tensor_type place = part_of(type(base), *into.part);
    if (source != nullptr && type(source->tensor).rank() != place.rank())
      fail(at.name, " inserts a tensor with ", type(source->tensor).rank(), " dimensions into a part with ",
           place.rank());
    const node_id marker = add_helper(opcode::fresh, {argument::list({})}, place);
    const operand kept{into.tensor, into.tag, !same_layout(place, type(base)), true, false, into.must_be_in_place};
    givens uses{use_of(kept, base), {marker}};
    if (source != nullptr) uses[1] = use_of(*source, local(source->tensor));
    const node_id made = add(at, opcode::insert, {base, uses[1].value, marker, waits(at)}, type(base), as_span(uses));
    note_update(made, uses[0]);
    if (source != nullptr) {
      const node_id model = whereabouts_of(source->tensor).model;
      const node_id sliced = notes(model).viewed;
      said_.uses[uses[1].stands_for].is_there_or_apart =
          sliced && graph_.original(sliced) == graph_.original(base) && type(model) == place;
    }
    said_.links.back().inserted = source != nullptr ? source->tensor : node_id{};
    said_.links.back().place = marker;
    return made;
  }

  results operation(const site& at, std::span<const operand> operands) {
    if (operands.size() == 1 && operands[0].writes && operands[0].part) {
      const node_id made = insert(at, nullptr, operands[0]);
      return {made, {made}};
    }
    givens written;
    givens in_step;
    givens read;
    tensors values;
    small_vector<node_id, 4> after(at.after.begin(), at.after.end());
    for (const operand& each : operands) {
      values.push_back(each.tensor);
      if (each.writes) {
        written.push_back(use_of(each, local(each.tensor)));
      } else if (each.reads && !notes(each.tensor).is_undefined) {
        (each.is_elementwise ? in_step : read).push_back(use_of(each, part_read(each)));
      } else if (notes(each.tensor).operation) {
        after.push_back(notes(each.tensor).operation);
      }
    }
    const site own{at.name, as_span(after), at.is_fixed};
    const results made = written.empty()       ? only_read(own, in_step, read)
                         : written.size() == 1 ? update_one(own, written[0], in_step, read)
                                               : update_several(own, written, in_step, read);
    auto next = made.values.begin();
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].writes) values[i] = *next++;
    }
    return {made.operation, std::move(values)};
  }

 protected:
  node_id add_view(const site& at, node_id base, const tensor_type& result) {
    const node_id made = add(at, opcode::view, {base, {}, waits(at)}, result);
    note_link({made, {base}, same_layout(result, type(base))});
    return note_view(made, base);
  }

 private:
  static givens joined(std::initializer_list<const givens*> lists) {
    givens all;
    for (const givens* each : lists) all.insert(all.end(), each->begin(), each->end());
    return all;
  }

  node_id note_view(node_id view, node_id base) {
    inherit(view, base);
    notes(view).viewed = base;
    notes(view).is_undefined = notes(base).is_undefined;
    const whereabouts lies = whereabouts_of(base);
    notes(view).lies = {type(view) == type(base) ? lies.model : view, lies.oldest};
    return view;
  }

  node_id note_update(node_id result, const given& base) {
    inherit(result, base.value.node());
    const whereabouts lies = whereabouts_of(base.value.node());
    notes(result).lies = lies;
    note_link({result, {base.value.node()}, true, base.stands_for});
    return result;
  }

  node_id part_read(const operand& read) {
    const node_id base = local(read.tensor);
    if (!read.part) return base;
    const tensor_type part = part_of(type(base), *read.part);
    const node_id made = add_helper(opcode::view, {base, {}, argument::list({})}, part, graph_.name(base));
    notes(made).is_made_up = true;
    return note_view(made, base);
  }

  bool keeps_contents(const given& written) const { return said_.uses[written.stands_for].needs_contents; }

  results only_read(const site& at, const givens& in_step, const givens& read) {
    const givens all = joined({&in_step, &read});
    return {add(at, opcode::read, {list(as_span(all)), waits(at)}, token_type(), as_span(all))};
  }

  results update_one(const site& at, const given& written, const givens& in_step, const givens& read) {
    const givens first{written};
    const givens all = joined({&first, &in_step, &read});
    const node_id made = add(at, keeps_contents(written) ? opcode::update : opcode::overwrite,
                             {written.value, list(as_span(in_step)), list(as_span(read)), waits(at)},
                             type(written.value.node()), as_span(all));
    return {made, {note_update(made, written)}};
  }

  results update_several(const site& at, const givens& written, const givens& in_step, givens read) {
    givens updated(written.size());
    givens overwritten(written.size());
    givens beside(written.size());
    std::multimap<node_id, std::size_t> by_frame;
    for (std::size_t i = 0; i < written.size(); ++i) {
      (keeps_contents(written[i]) ? updated : overwritten)[i] = written[i];
      by_frame.emplace(notes(written[i].value.node()).frame, i);
    }
    for (const given& each : in_step) {
      const auto [first, last] = by_frame.equal_range(notes(each.value.node()).frame);
      const auto same = std::find_if(first, last, [&](const auto& entry) {
        return type(written[entry.second].value.node()) == type(each.value.node());
      });
      if (same == last) {
        read.push_back(each);
      } else {
        beside[same->second] = each;
        by_frame.erase(same);
      }
    }
    const givens all = joined({&updated, &overwritten, &beside, &read});
    results made{
        add(at, opcode::update_several,
            {list(as_span(updated)), list(as_span(overwritten)), list(as_span(beside)), list(as_span(read)), waits(at)},
            {}, as_span(all))};
    const std::array lists{add_result(made.operation, 0, {}), add_result(made.operation, 1, {})};
    for (std::size_t i = 0; i < written.size(); ++i) {
      const node_id result = add_result(lists[keeps_contents(written[i]) ? 0 : 1], i, type(written[i].value.node()));
      made.values.push_back(note_update(result, written[i]));
    }
    return made;
  }
};

}  // namespace hoplite::detail::bufferizing
