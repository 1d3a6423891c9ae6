// Checks a memory plan by running the graph as a host would, with real addresses and no values.
//
// It reads the graph and the operators' declarations, and shares no code with the planner or the alias analysis. Each
// new tensor destroys whatever lay at its addresses, and a plan is wrong if anything uses a destroyed tensor.
#pragma once

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/passes/plan_memory/types.hpp>

namespace plan_checker {

using namespace hoplite;

/// Branches, trip counts, free slots, and whether a call that may give a view does. It goes through all sequences of
/// choices in turn, and draws them at random if there are too many.
class choices {
 public:
  std::size_t among(std::size_t count) {
    if (runs_ >= in_turn) return random_() % count;
    if (next_ == taken_.size()) taken_.emplace_back(0, count);
    return taken_[next_++].first;
  }

  bool start_another_run() {
    next_ = 0;
    while (!taken_.empty() && ++taken_.back().first == taken_.back().second) taken_.pop_back();
    return ++runs_ < 2 * in_turn && (runs_ > in_turn || !taken_.empty());
  }

 private:
  static constexpr std::size_t in_turn = 24;
  std::vector<std::pair<std::size_t, std::size_t>> taken_;
  std::size_t next_ = 0;
  std::size_t runs_ = 0;
  std::minstd_rand random_;
};

struct subject {
  const graph& g;
  const op_table& ops;
  const memory_params& params;
  const memory_plan& plan;
  const memory_layout& layout;
  const shape_env& sizes;
};

class host {
 public:
  explicit host(const subject& checked) : s_(checked), g_(checked.g), order_(g_.body_limit()), items_(g_.node_limit()) {
    for (std::size_t i = 0; i < s_.plan.buffers.size(); ++i)
      buffers_[{s_.plan.buffers[i].frame, s_.plan.buffers[i].value}] = i;
    for (std::size_t i = 1; i < s_.plan.frames.size(); ++i) {
      const memory_frame& each = s_.plan.frames[i];
      frames_[{each.caller, each.call, each.subgraph}] = i;
    }
    for (const node_id node : s_.plan.order) {
      order_[g_.body_of(node).index].push_back(node);
      if (is_item(node)) items_[g_.arguments(node)[0].node().index].push_back(node);
    }
  }

  /// Fails if the plan is wrong. Returns the most bytes of arenas that held something still needed, in any run.
  std::int64_t check() {
    std::int64_t peak = 0;
    do {
      tensors_.clear(), occupants_.clear(), kept_.clear(), in_flight_.clear();
      now_ = 0;
      run_graph();
      peak = std::max(peak, peak_of_run());
    } while (choose_.start_another_run());
    return peak;
  }

 private:
  static constexpr std::size_t none = ~std::size_t{0};
  static constexpr std::size_t most_trips = 4;

  /// The tensors that a value lies in, or that a tuple holds.
  using memory = std::set<std::size_t>;

  struct tensor {
    node_id value;
    device where{};
    std::int64_t low = 0;
    std::int64_t high = 0;
    std::int64_t made = 0;
    std::int64_t used = 0;
    node_id destroyer{};
  };

  struct scope {
    std::size_t frame;  ///< `none` in a subgraph that the plan leaves to the host
    std::map<node_id, memory> values{};
  };

  struct flight {
    memory touched;
    memory awaited;
  };

  /// The operator that runs, under any wrapper.
  struct call {
    node_id node;
    const op_info* op;
    argument_span arguments;
    bool is_wrapped = false;
  };

  static void add(memory& to, const memory& more) { to.insert(more.begin(), more.end()); }
  std::string name(node_id node) const {
    return std::string(g_.name(node)) + " (node " + std::to_string(node.index) + ')';
  }
  const op_info& op_of(node_id node) const { return s_.ops[g_.op(node)]; }
  bool is_item(node_id node) const { return op_of(node).role == role::getitem && g_.arguments(node)[0].is_value(); }
  std::size_t index_of(node_id item) const {
    const argument& key = g_.arguments(item)[1];
    return key.is_integer() && key.as_integer() >= 0 ? static_cast<std::size_t>(key.as_integer()) : none;
  }

  memory of(const scope& in, const argument& given) const {
    memory all;
    for_each_value(given, [&](node_id value) {
      if (!in.values.contains(value)) fail(name(value), " is used before it is made");
      add(all, in.values.at(value));
    });
    return all;
  }

  void use(const memory& used, std::string_view by) {
    for (const std::size_t i : used) {
      tensors_[i].used = now_;
      if (tensors_[i].destroyer)
        fail(by, " uses ", name(tensors_[i].value), ", which ", name(tensors_[i].destroyer), " has overwritten");
    }
  }

  std::int64_t bytes_needed(const tensor_type& type, bool with_offset) const {
    std::int64_t last = with_offset ? s_.sizes.hint(type.offset).value() : 0;
    for (std::size_t d = 0; d < type.rank(); ++d) {
      const std::int64_t size = s_.sizes.hint(type.sizes[d]).value();
      if (size <= 0) return 0;
      last += (size - 1) * s_.sizes.hint(type.strides[d]).value();
    }
    return (last + 1) * element_size(type.dtype);
  }

  std::size_t buffer_of(const scope& in, node_id value) const {
    const auto found = buffers_.find({in.frame, value});
    return found == buffers_.end() ? none : found->second;
  }

  /// The addresses that the plan gives the value; none if it is outside the arenas.
  tensor place(const scope& in, node_id value) {
    tensor made{.value = value, .made = now_, .used = now_};
    const std::size_t i = buffer_of(in, value);
    if (i == none || s_.plan.buffers[i].placement != buffer_placement::arena) return made;
    const planned_buffer& planned = s_.plan.buffers[i];
    const std::int64_t offset = s_.layout.offsets[i], size = s_.layout.sizes[i];
    const auto arena = std::find_if(s_.layout.arenas.begin(), s_.layout.arenas.end(),
                                    [&](const arena_size& each) { return each.device == planned.device; });
    const tensor_type& type = g_.type(value).tensor();
    if (arena == s_.layout.arenas.end() || planned.device.kind != type.device.kind)
      fail(name(value), " is on the wrong device");
    if (offset < 0 || offset + planned.slots * size > arena->bytes) fail(name(value), " leaves its arena");
    if (offset % s_.params.alignment != 0 || size % s_.params.alignment != 0) fail(name(value), " is not aligned");
    if (size < bytes_needed(type, s_.params.with_storage_offsets || g_.is_input(value)))
      fail(name(value), " has too little room");
    std::vector<std::int64_t> open;
    for (std::int64_t slot = 0; slot < planned.slots; ++slot) {
      const auto lies_there = [&](std::size_t carry) {
        const tensor& held = tensors_[carry];
        return held.where == planned.device && held.low == offset + slot * size && held.high > held.low;
      };
      if (planned.slots == 1 || size == 0 || std::none_of(carries_.begin(), carries_.end(), lies_there))
        open.push_back(slot);
    }
    if (open.empty()) fail(name(value), " finds a carry in each of its slots");
    made.where = planned.device;
    made.low = offset + open[choose_.among(open.size())] * size;
    made.high = made.low + size;
    return made;
  }

  memory occupy(const tensor& made) {
    tensors_.push_back(made);
    if (made.high == made.low) return {tensors_.size() - 1};
    std::map<std::int64_t, std::size_t>& by_end = occupants_[to_string(made.where)];
    for (auto old = by_end.upper_bound(made.low); old != by_end.end() && tensors_[old->second].low < made.high;
         old = by_end.erase(old))
      tensors_[old->second].destroyer = made.value;
    return {by_end[made.high] = tensors_.size() - 1};
  }

  void run_graph() {
    scope top{0};
    const std::span<const node_id> inputs = g_.inputs(graph::entry());
    std::vector<memory> given(inputs.size());
    for (const std::vector<std::size_t>& shared : s_.params.inputs.shared) {
      const tensor storage = place(top, inputs[shared[0]]);
      for (const std::size_t i : shared) {
        if (place(top, inputs[i]).low != storage.low) fail(name(inputs[i]), " has left the storage that it shares");
        if (!given[i].empty()) given[shared[0]] = given[i];
      }
      if (given[shared[0]].empty()) given[shared[0]] = occupy(storage);
      for (const std::size_t i : shared) given[i] = given[shared[0]];
    }
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (given[i].empty()) given[i] = occupy(place(top, inputs[i]));
      if (std::count(s_.params.inputs.donated.begin(), s_.params.inputs.donated.end(), i) == 0) add(kept_, given[i]);
    }
    for (const memory& output : run_body(0, graph::entry(), given)) {
      use(output, "the caller");
      for (const std::size_t i : output) {
        if (!s_.params.with_outputs && tensors_[i].high > tensors_[i].low)
          fail("the output ", name(tensors_[i].value), " lies in an arena");
      }
    }
    use(kept_, "the caller, or an opaque call,");
    for (const flight& each : in_flight_) use(each.touched, "a call that is still in flight");
  }

  std::vector<memory> run_body(std::size_t frame, body_id body, const std::vector<memory>& given) {
    const std::vector<node_id>& nodes = order_[body.index];
    if (std::set(nodes.begin(), nodes.end()) != std::set(g_.nodes(body).begin(), g_.nodes(body).end()))
      fail("the order lacks a node");
    scope in{frame};
    for (std::size_t i = 0; i < g_.inputs(body).size(); ++i) in.values[g_.inputs(body)[i]] = given.at(i);
    const bool has_streams = std::any_of(nodes.begin(), nodes.end(),
                                         [&](node_id node) { return op_of(node).def.effects == effect::stream; });
    for (const node_id node : nodes) {
      ++now_;
      for_each_value(g_.arguments(node), [&](node_id operand) { of(in, operand); });
      if (!is_item(node)) run_call(in, node);
      if (!in.values.contains(node)) in.values[node] = of(in, g_.arguments(node)[0]);
      if (has_streams) add(kept_, in.values[node]);
    }
    std::vector<memory> outputs;
    for (const argument& output : elements_of(g_.outputs(body))) outputs.push_back(of(in, output));
    return outputs;
  }

  call unwrapped(node_id node) const {
    const role wrapper = op_of(node).role;
    const argument_span given = g_.arguments(node);
    if (wrapper == role::with_effects) return {node, &s_.ops[given[1].op()], given[2].items(), true};
    if (wrapper != role::functional_v1 && wrapper != role::functional_v2) return {node, &op_of(node), given};
    return {node, &s_.ops[given[0].op()], given[1].items(), true};
  }

  /// Whether the result lies in the operand that its declaration names.
  bool is_view(const scope& in, const call& c, node_id result, const result_alias& alias) {
    if (c.is_wrapped || alias.kind == result_alias::fresh) return false;
    if (alias.kind != result_alias::maybe || buffer_of(in, result) == none) return true;
    const auto type_of = [&](node_id value) -> const value_type& { return g_.type(value); };
    shape_call asked{*c.op, c.arguments, type_of, &g_.type(c.node)};
    if (c.op->def.rule != nullptr) c.op->def.rule(asked);
    return asked.is_view != truth::no && choose_.among(2) == 0;
  }

  void run_call(scope& in, node_id node) {
    const call c = unwrapped(node);
    const op_info& op = *c.op;
    std::vector<node_id> results{node};
    results.insert(results.end(), items_[node.index].begin(), items_[node.index].end());
    std::map<std::size_t, memory> by_index;
    memory made;
    memory written;
    for (const node_id result : results) {
      const std::size_t index = result == node ? none : index_of(result);
      const result_alias alias =
          op.aliases.empty() ? result_alias{} : op.aliases[std::min(index, op.aliases.size() - 1)];
      memory& own = in.values[result];
      if (result != node && !g_.type(result).is_tensor() && !g_.type(result).is_unknown()) continue;
      if (index != none && by_index.contains(index) && buffer_of(in, result) == none) {
        own = by_index[index];
      } else if (is_view(in, c, result, alias)) {
        const argument& base = c.arguments[alias.parameter];
        own = of(in, alias.kind == result_alias::same && base.has_items() && index < base.items().size()
                         ? base.items()[index]
                         : base);
        // An `out` that was too small gets new memory.
        if (alias.kind == result_alias::same && buffer_of(in, result) != none)
          add(made, own = occupy(place(in, result)));
      } else if (buffer_of(in, result) != none || (g_.type(result).is_tensor() && op.def.subgraphs.empty())) {
        const bool is_new =
            op.role != role::attribute && (result == node || index != none) && !by_index.contains(index);
        if (is_new && in.frame != none && buffer_of(in, result) == none) fail("the plan doesn't list ", name(result));
        add(made, own = occupy(place(in, result)));
      }
      if (index != none) add(by_index[index], own);
    }

    memory read;
    const argument_span given = g_.arguments(node);
    const bool only_views = made.empty() && !c.is_wrapped && op.written.empty() && !op.has_effect &&
                            op.aliases.size() == 1 && op.aliases[0].kind != result_alias::fresh;
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!op_of(node).shape_only[i] && !(only_views && i == op.aliases[0].parameter)) add(read, of(in, given[i]));
      if (op_of(node).written[i]) add(written, of(in, given[i]));
    }
    const bool has_layouts = !op.def.subgraphs.empty() && !op.def.opaque;
    if (has_layouts) run_subgraphs(in, c, made, by_index);
    if (!has_layouts) use(read, name(node));
    use(made, name(node));
    if (op.def.opaque) add(kept_, read), add(kept_, made);
    add(written, made);
    if (op.def.asynchronous) add(read, written), in_flight_.push_back({read, written});
    if (!op.def.waits_for.empty() && !c.is_wrapped) wait(of(in, given[op.position_of(op.def.waits_for)]), node);

    for (const auto& [index, held] : by_index) add(in.values[node], held);
    add(in.values[node], made);
    for (const node_id item : items_[node.index]) {
      const std::size_t index = index_of(item);
      const bool is_new_base = c.is_wrapped && index < op.aliases.size() &&
                               op.aliases[index].kind == result_alias::same && !op.def.out_tagged &&
                               op_of(node).role != role::with_effects;
      const bool may_be_any = index == none && !g_.arguments(item)[1].has_text();
      if (index != none) add(in.values[item], by_index[index]);
      if (may_be_any) add(in.values[item], in.values[node]);
      for (auto base = by_index.lower_bound(op.results.size()); is_new_base && base != by_index.end(); ++base)
        add(in.values[item], base->second);
    }
  }

  void wait(const memory& awaited, node_id by) {
    std::erase_if(in_flight_, [&](flight& each) {
      use(each.touched, "a call in flight until " + name(by));
      return std::erase_if(each.awaited, [&](std::size_t i) { return awaited.contains(i); }) > 0 &&
             each.awaited.empty();
    });
  }

  /// `made` has the call's own new tensors. A wrapper's bases are among them, after the operator's results.
  void run_subgraphs(scope& in, const call& c, const memory& made, std::map<std::size_t, memory>& results) {
    std::size_t first_base = 1;
    for_each_leaf(c.arguments, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph))
        first_base = std::max(first_base, elements_of(g_.outputs(leaf.body())).size());
    });
    std::map<const argument*, memory> state;  // what each operand has become
    const auto operands = [&](const slot& each) { return elements_of(c.arguments[c.op->position_of(each.argument)]); };
    const auto current = [&](const argument& operand) -> memory& {
      const bool is_new_base = operand.is(argument_kind::base_view);
      return state
          .try_emplace(&operand, is_new_base ? results[first_base + base_view::decode(operand).base] : of(in, operand))
          .first->second;
    };
    memory piled_up;
    const auto run = [&](std::size_t k) {
      const subgraph_def& layout = c.op->def.subgraphs.begin()[k];
      const argument_span holder = elements_of(c.arguments[c.op->position_of(layout.argument)]);
      if (holder.empty() || !holder.back().is(argument_kind::subgraph)) return;
      const std::size_t outer_carries = carries_.size();
      std::vector<memory> given;
      for (const slot& each : layout.inputs) {
        if (each.argument.empty()) given.resize(given.size() + each.count);
        for (const argument& operand : each.argument.empty() ? argument_span{} : operands(each)) {
          given.push_back(current(operand));
          if (each.kind == carry("").kind) carries_.insert(carries_.end(), given.back().begin(), given.back().end());
        }
      }
      const auto frame = frames_.find({in.frame, c.node, k});
      const std::vector<memory> outputs =
          run_body(frame == frames_.end() ? none : frame->second, holder.back().body(), given);
      carries_.resize(outer_carries);
      std::size_t next = 0;
      std::size_t result = 0;
      for (const slot& each : layout.results) {
        if (each.kind == predicate.kind) {
          use(outputs.at(next++), name(c.node));
          continue;
        }
        const std::size_t count = each.argument.empty() ? outputs.size() - next : operands(each).size();
        for (std::size_t i = 0; i < count; ++i, ++next, ++result) {
          if (!each.argument.empty()) current(operands(each)[i]) = outputs.at(next);
          if (each.kind == forwarded.kind) results[result] = outputs[next];
          if (each.kind == stacked.kind) use(outputs[next], name(c.node)), use(made, name(c.node));
          if (each.kind == internal.kind || each.kind == stacked_carry("").kind) add(piled_up, outputs[next]);
        }
      }
    };

    const std::size_t count = c.op->def.subgraphs.size();
    const runs how = c.op->def.subgraphs.begin()->runs;
    const bool loops = how == runs::repeatedly || how == runs::per_element;
    if (how == runs::one_of) run(choose_.among(count));
    for (std::size_t trips = how == runs::one_of ? 0 : loops ? choose_.among(most_trips + 1) : 1; trips > 0; --trips) {
      for (std::size_t k = 0; k < count; ++k) run(k);
    }
    if (loops && count > 1) run(0);  // the test that ends it
    use(piled_up, name(c.node));
    for (const subgraph_def& layout : c.op->def.subgraphs) {
      std::size_t result = 0;
      for (const slot& each : layout.results) {
        if (each.kind != carry("").kind) continue;
        for (const argument& operand : operands(each)) results[result++] = current(operand);
      }
    }
  }

  std::int64_t peak_of_run() const {
    std::map<std::int64_t, std::int64_t> changes;
    for (const tensor& each : tensors_)
      changes[each.made] += each.high - each.low, changes[each.used + 1] -= each.high - each.low;
    std::int64_t live = 0;
    std::int64_t peak = 0;
    for (const auto& [step, change] : changes) peak = std::max(peak, live += change);
    return peak;
  }

  const subject& s_;
  const graph& g_;
  std::vector<std::vector<node_id>> order_;
  std::vector<std::vector<node_id>> items_;
  std::map<std::pair<std::size_t, node_id>, std::size_t> buffers_;
  std::map<std::tuple<std::size_t, node_id, std::size_t>, std::size_t> frames_;
  choices choose_;

  std::int64_t now_ = 0;
  std::vector<tensor> tensors_;
  std::map<std::string, std::map<std::int64_t, std::size_t>> occupants_;  ///< by device, and by end address
  std::vector<std::size_t> carries_;                                      ///< of the loops that are running
  memory kept_;
  std::vector<flight> in_flight_;
};

}  // namespace plan_checker
