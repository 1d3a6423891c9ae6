// A host that rewrites by itself. It knows what docs/adapting.md says of a plan, and nothing of the pass's own emitter.
#pragma once

#include <map>
#include <span>
#include <vector>

#include <hoplite/ir/graph.hpp>
#include <hoplite/ops/base_view.hpp>
#include <hoplite/passes/reinplace/types.hpp>
#include <hoplite/passes/update_meta.hpp>
#include <hoplite/shape/overlap.hpp>

namespace hoplite_test {

class own_rewrite {
  using argument = hoplite::argument;
  using argument_span = hoplite::argument_span;
  using node_id = hoplite::node_id;
  using role = hoplite::role;

 public:
  own_rewrite(hoplite::graph& g, const hoplite::op_table& ops) : g_(g), ops_(ops) {}

  void follow(const hoplite::reinplace_plan& plan) {
    for (const node_id node : plan.order) g_.move_before(node, {});
    for (const hoplite::operand_copy& copy : plan.copies) {
      const bool keeps_strides = copy.cause != hoplite::copy_cause::own_argument;
      const node_id made = keeps_strides ? add(copy.before, "aten::copy", {copy.value, copy.value}, copy.value)
                                         : add(copy.before, "aten::clone", {copy.value}, copy.value);
      for (const hoplite::call_operand reader : copy.readers) set_operand(g_.body_of(copy.value), reader, made);
    }
    std::map<node_id, std::vector<hoplite::reinplace_decision>> verdicts;
    for (const hoplite::reinplace_decision& each : plan.decisions) {
      if (each.verdict != hoplite::reuse::none) verdicts[each.candidate.node].push_back(each);
    }
    for (const auto& [call, taken] : verdicts) rewrite(call, taken);
    rename_and_erase();
    hoplite::update_meta(g_, ops_);
  }

 private:
  /// `taken` are the call's verdicts, less those that leave it pure.
  void rewrite(node_id call, std::span<const hoplite::reinplace_decision> taken) {
    std::vector<node_id> targets;
    for (const hoplite::reinplace_decision& each : taken) {
      const node_id base = each.candidate.base;
      targets.push_back(each.verdict == hoplite::reuse::on_copy ? copy_for(call, base) : base);
      set_operand(g_.body_of(call), {call, each.candidate.operand}, targets.back());
    }
    const hoplite::op_info& op = ops_[g_.op(call)];
    if (op.role == role::functional_v1 || op.role == role::functional_v2) {
      unwrap(call, op.role == role::functional_v2);
    } else if (op.role == role::clone || (taken[0].changes_nothing && taken[0].result == call)) {
      gone_.push_back(call);
    } else if (op.role == role::copy || op.view) {
      store(call, op);
    } else if (op.in_place && !op.returns_several()) {
      g_.insert(g_.body_of(call), call, op.in_place, g_.arguments(call), {});
      gone_.push_back(call);
    } else if (op.role == role::with_effects && !ops_[taken[0].candidate.op].returns_several() &&
               ops_[taken[0].candidate.op].in_place) {
      g_.set_argument(call, 1, argument::of(ops_[taken[0].candidate.op].in_place));
    } else if (op.def.subgraphs.empty()) {
      // Whatever else there is runs as it did, and its results are then moved to where the plan has them.
      const node_id next = g_.next(call);
      for (std::size_t i = 0; i < taken.size(); ++i) {
        if (taken[i].result) add(next, "aten::copy_", {targets[i], picked_again(taken[i].result, next)}, targets[i]);
      }
    }
    for (std::size_t i = 0; i < taken.size(); ++i) {
      if (taken[i].result) names_[taken[i].result] = targets[i];
    }
  }

  /// The copy lies at the offset at which the pure call would have put it.
  node_id copy_for(node_id call, node_id base) {
    const hoplite::op_info& op = ops_[g_.op(call)];
    const hoplite::tensor_type& type = g_.type(base).tensor();
    if (is_static(type) && self_overlaps(type) == hoplite::truth::yes) return copy_of_storage(call, base, type);
    const bool keeps_offset = op.def.keeps_layout || op.view || op.takes_code || op.role == role::kernel_functional;
    return keeps_offset ? add(call, "aten::copy", {base, base}, base) : add(call, "aten::clone", {base}, base);
  }

  /// For a tensor whose elements repeat, which no clone would.
  node_id copy_of_storage(node_id call, node_id base, const hoplite::tensor_type& type) {
    const auto view = [&](node_id of, const hoplite::dims& sizes, const hoplite::dims& strides,
                          const hoplite::sym& offset) {
      const auto numbers = [&](const hoplite::dims& all) {
        const std::span<argument> items = storage_.allocate<argument>(all.size());
        for (std::size_t i = 0; i < all.size(); ++i) items[i] = argument::integer(all[i].constant());
        return argument::list(items);
      };
      return add(call, "aten::as_strided", {of, numbers(sizes), numbers(strides), argument::integer(offset.constant())},
                 {});
    };
    const node_id flat = view(base, {type.offset + storage_extent(type)}, {1}, 0);
    return view(add(call, "aten::clone", {flat}, {}), type.sizes, type.strides, type.offset);
  }

  void store(node_id call, const hoplite::op_info& op) {
    const argument_span given = g_.arguments(call);
    node_id part = given[0].node();
    if (op.role != role::copy) {
      std::vector<argument> of_view(given.begin() + 1, given.end());
      of_view[0] = given[0];
      part = g_.insert(g_.body_of(call), call, op.view, of_view, {});
    }
    add(call, "aten::copy_", {part, given[1]}, part);
    gone_.push_back(call);
  }

  void unwrap(node_id call, bool has_bases) {
    const argument_span given = g_.arguments(call);
    const hoplite::op_info& op = ops_[given[0].op()];
    const argument_span bases = has_bases ? given[2].items() : argument_span{};
    const argument_span arguments = with_views(call, given[1].items(), bases);
    const node_id made = g_.insert(g_.body_of(call), call, op.id, arguments, {});
    if (op.takes_code || op.results.size() != 1) {
      names_[call] = made;
    } else {
      for (node_id item = call; item; item = g_.next(item)) {
        if (is_item(item) && g_.arguments(item)[0].node() == call && g_.arguments(item)[1].as_integer() == 0) {
          names_[item] = made;
          g_.set_type(made, g_.type(item));
        }
      }
    }
    gone_.push_back(call);
  }

  argument_span with_views(node_id call, argument_span arguments, argument_span bases) {
    const std::span<argument> all = storage_.copy(arguments);
    for (argument& each : all) {
      if (each.is_list()) each = each.with_items(with_views(call, each.items(), bases));
      if (!each.is(hoplite::argument_kind::base_view)) continue;
      const hoplite::base_view view = hoplite::base_view::decode(each);
      const argument& base = bases[view.base];
      const auto& [first, second, third, unused] = view.fields;
      if (view.form == hoplite::view_form::slice) {
        each = add(call, "aten::slice.Tensor", {base, first, second, third}, {});
      } else if (view.form == hoplite::view_form::as_strided) {
        each = add(call, "aten::as_strided",
                   {base, argument::list(first.items()), argument::list(second.items()), third}, {});
      } else {
        each = base;
      }
    }
    return all;
  }

  bool is_item(node_id node) const { return !g_.is_input(node) && ops_[g_.op(node)].role == role::getitem; }

  /// The same item of the same call, but before `next`.
  node_id picked_again(node_id item, node_id next) {
    if (!is_item(item)) return item;
    const std::vector<argument> arguments{picked_again(g_.arguments(item)[0].node(), next), g_.arguments(item)[1]};
    const node_id made = g_.insert(g_.body_of(item), next, g_.op(item), arguments, g_.type(item));
    own_items_.push_back(made);
    return made;
  }

  /// In the body of its first argument, and typed as `like` is until the types are updated.
  node_id add(node_id before, std::string_view name, std::vector<argument> arguments, node_id like) {
    const hoplite::op_info& op = ops_[ops_.at(name)];
    const hoplite::body_id body = g_.body_of(arguments[0].node());
    return g_.insert(body, before, op.id, with_defaults(op, std::move(arguments)),
                     like ? g_.type(like) : hoplite::value_type{});
  }

  static std::vector<argument> with_defaults(const hoplite::op_info& op, std::vector<argument> arguments) {
    if (op.role == role::slice) arguments.push_back(argument::integer(1));
    if (op.role == role::copy || op.role == role::copy_into) arguments.push_back(argument::boolean(false));
    arguments.resize(op.parameters.size());
    return arguments;
  }

  template <class Change>
  void map_values(hoplite::body_id body, node_id call, Change change) {
    const argument_span old = call ? g_.arguments(call) : argument_span{&g_.outputs(body), 1};
    const argument_span now = map_leaves(
        storage_, old, [&](const argument& leaf) { return leaf.is_value() ? argument(change(leaf.node())) : leaf; });
    call ? g_.set_call(call, g_.op(call), now) : g_.set_outputs(body, now[0]);
  }

  void set_operand(hoplite::body_id body, hoplite::call_operand where, node_id value) {
    std::uint32_t next = 0;
    map_values(body, where.node, [&](node_id old) { return next++ == where.operand ? value : old; });
  }

  node_id name_of(node_id value) const {
    for (auto found = names_.find(value); found != names_.end(); found = names_.find(value)) value = found->second;
    return value;
  }

  void rename_and_erase() {
    // A verdict names the first of several nodes that pick one item.
    std::map<std::pair<node_id, std::int64_t>, node_id> items;
    std::vector<node_id> nodes;
    for (hoplite::body_id body{0}; body.index < g_.body_limit(); ++body.index)
      nodes.insert(nodes.end(), g_.nodes(body).begin(), g_.nodes(body).end());
    std::map<node_id, node_id> firsts;
    for (const node_id node : nodes) {
      if (!is_item(node) || !g_.arguments(node)[1].is_integer() || std::ranges::count(own_items_, node) > 0) continue;
      const node_id tuple =
          firsts.try_emplace(g_.arguments(node)[0].node(), g_.arguments(node)[0].node()).first->second;
      firsts[node] = items.try_emplace({tuple, g_.arguments(node)[1].as_integer()}, node).first->second;
      if (firsts[node] != node && !names_.contains(node)) names_[node] = firsts[node];
    }
    std::vector<bool> is_used(g_.node_limit());
    const auto rename = [&](node_id value) {
      is_used[name_of(value).index] = true;
      return name_of(value);
    };
    for (hoplite::body_id body{0}; body.index < g_.body_limit(); ++body.index) map_values(body, {}, rename);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (std::ranges::count(gone_, *node) > 0 || (is_item(*node) && !is_used[node->index])) {
        g_.erase(*node);
      } else {
        map_values({}, *node, rename);
      }
    }
  }

  hoplite::graph& g_;
  const hoplite::op_table& ops_;
  hoplite::arena storage_;
  std::map<node_id, node_id> names_;  ///< of the values that now lie in another's memory
  std::vector<node_id> gone_;
  std::vector<node_id> own_items_;
};

}  // namespace hoplite_test
