// Propagates types through a body for one signature, and through all that it calls. It changes no graph.
#pragma once

#include <deque>
#include <forward_list>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <hoplite/ir/detail/call_typing.hpp>
#include <hoplite/ops/detail/call_traits.hpp>
#include <hoplite/ops/detail/other_defaults.hpp>
#include <hoplite/passes/update_meta/detail/annotations.hpp>
#include <hoplite/passes/update_meta/detail/symbols.hpp>

namespace hoplite::detail::updating {

template <class Source>
class evaluator {
 public:
  explicit evaluator(Source& source) : source_(source) {}

  /// Starts again if assertions narrow the symbols that it has made up, since all that uses them may then simplify.
  instance& evaluate_top() {
    constexpr int most_rounds = 4;
    for (int round = 1;; ++round) {
      instance& top = evaluate(source_.entry(), {});
      if (round == most_rounds || !symbols_.narrow()) return top;
      by_hash_.clear();
      entered_.clear();
      instances_.clear();
    }
  }

  /// Each body is typed once for each signature. The top graph's signature is empty: its inputs are fixed.
  instance& evaluate(body_id body, const signature& given) {
    const std::size_t hash = hash_of(body, given);
    for (auto [each, last] = by_hash_.equal_range(hash); each != last; ++each) {
      if (each->second->body == body && each->second->given == given) return *each->second;
    }
    if (depth_++ > max_subgraph_depth)
      fail("a subgraph calls itself, or subgraphs nest more than ", max_subgraph_depth, " deep");
    instance& made = instances_.emplace_back(instance{body, given});
    propagate(made);
    if (body != source_.entry()) {
      const auto type_of = [&](node_id value) -> const value_type& { return type(made, value); };
      const auto memory_of = [&](node_id value) { return memory(made, value); };
      made.outputs = typed_argument(source_.outputs(body), {type_of, memory_of});
    }
    --depth_;
    by_hash_.emplace(hash, &made);
    return made;
  }

  /// What a node gives its subgraphs, whether or not the propagation reached it.
  const std::vector<subgraph_call>& calls_of(instance& in, node_id node) {
    if (!in.calls.contains(node)) infer(in, node, &type(in, node), false);
    return in.calls[node];
  }

  /// The symbol that stands for an input's offset or value in place of those in `given`.
  sym own_symbol(node_id input, const symbol_set& given) {
    const std::optional<sym> declared = declared_symbol(source_.type(input), given);
    return declared ? *declared : symbol_for(input, 0, non_negative, {});
  }

  const std::set<std::string>& warnings() const { return warnings_; }

 private:
  const value_type& type(const instance& in, node_id node) const { return in.type(node, source_.type(node)); }

  storage memory(const instance& in, node_id node) const {
    const auto found = in.changed.find(node.index);
    return found == in.changed.end() ? source_.memory(node) : found->second.memory;
  }

  void propagate(instance& in) {
    const std::span<const node_id> inputs = source_.inputs(in.body).first(in.given.inputs.size());
    if constexpr (Source::visits_all) {
      for (std::size_t i = 0; i < inputs.size(); ++i) assign(in, inputs[i], {in.given.inputs[i], {inputs[i]}});
      for (const node_id node : source_.nodes(in.body)) recompute(in, node);
    } else {
      std::set<std::pair<std::uint64_t, node_id>> due;
      const auto schedule = [&](const std::vector<node_id>& nodes) {
        for (const node_id node : nodes) due.emplace(source_.uses().rank(node), node);
      };
      schedule(source_.edited(in.body));
      for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (assign(in, inputs[i], {in.given.inputs[i], {inputs[i]}})) schedule(source_.users(inputs[i]));
      }
      while (!due.empty()) {
        const node_id node = due.extract(due.begin()).value().second;
        source_.require_well_formed(node);
        if (recompute(in, node)) schedule(source_.users(node));
      }
    }
  }

  /// Returns whether that is a change.
  bool assign(instance& in, node_id node, typed value) {
    const bool has_memory = value.type.is_tensor() || value.type.is_tuple() || value.type.is_unknown();
    if (!source_.tracks_memory() || !has_memory || (!value.memory.root && !value.memory.items)) value.memory = {node};
    if (value.type == source_.type(node) && value.memory == source_.memory(node)) return false;
    in.changed.insert_or_assign(node.index, std::move(value));
    return true;
  }

  bool recompute(instance& in, node_id node) {
    ++in.recomputed;
    const op_info* op = source_.op(node);
    const annotation_check<Source> check{source_, in, node};
    const value_type& annotation = source_.type(node);
    const bool may_have_items = annotation.is_unknown() && op != nullptr && !returns_one_tensor(*op);
    const value_type gathered = may_have_items ? from_items(node) : value_type{};
    const value_type& known = gathered.is_unknown() ? annotation : gathered;
    const bool recast = check.is_recast();
    typed result = infer(in, node, check.same_operator() ? &known : nullptr, recast);
    if (recast) {
      result.type = with_annotated_dtypes(result.type, &known);
      check.report_changed_dtypes();
    } else if (differ_in_dtype_or_device(result.type, known) && !op->takes_code && check.is_unchanged()) {
      const auto under = [&](const tensor_defaults& other) { return infer(in, node, &known, false, other).type; };
      if (const auto other = defaults_explaining(known, op->table_defaults, under)) {
        result.type = under(*other);
        check.report("it keeps an annotation that holds only under ", describe_added(op->table_defaults, *other));
      }
    }
    if (op != nullptr && op->def.effects == effect::assertion && !source_.arguments(node).empty()) {
      const argument& condition = source_.arguments(node)[0];
      if (condition.is_value()) symbols_.assume(type(in, condition.node()), in.body);
    }
    bool borrowed = false;
    if (result.type.is_unknown() || result.type.is_tuple()) result.type = completed(result.type, &annotation, borrowed);
    if (borrowed) check.report_if_stale(result.type);
    return assign(in, node, std::move(result));
  }

  typed infer(instance& in, node_id node, const value_type* previous, bool recast,
              std::optional<tensor_defaults> defaults = {}) {
    const op_info* op = source_.op(node);
    std::vector<subgraph_call> calls;
    std::forward_list<value_type> cast;
    // Rules refuse mixed dtypes, which a region that recasts would have made equal.
    const auto type_of = [&](node_id value) -> const value_type& {
      const value_type& known = type(in, value);
      return recast && is_floating_tensor(known) ? cast.emplace_front(with_dtype(known.tensor(), dtype::f32)) : known;
    };
    const auto memory_of = [&](node_id value) { return memory(in, value); };
    const auto call_of = [&](node_id value) { return std::pair(source_.op(value), source_.arguments(value)); };
    const auto inputs_of = [&](body_id body) { return source_.inputs(body); };
    const auto declared = [&](node_id input) -> const value_type& { return source_.type(input); };
    const auto run = [&](const op_info& by, const subgraph_binding& binding, const std::vector<value_type>& wanted) {
      std::erase_if(calls, [&](const subgraph_call& earlier) { return earlier.layout == binding.layout; });
      return enter(
          calls.emplace_back(subgraph_call{binding.body(), binding.layout, {wanted, in.given.recast || recasts(by)}}));
    };
    const auto new_symbol = [&](node_id owner, std::uint32_t number, interval range) {
      return symbol_for(owner, number, range, owner == node ? in.body : body_id{});
    };
    const auto name_of = [&](node_id value) { return source_.name(value); };
    bool keeps_annotation = false;
    const auto assumed = [&](std::string_view what) {
      const annotation_check<Source> check{source_, in, node};
      keeps_annotation = previous != nullptr && previous->is_tensor() && check.is_unchanged();
      if (!keeps_annotation) check.report("its strides assume ", what);
    };
    typing_host host{&source_.ops(), {type_of, memory_of}, call_of, inputs_of, declared, run, new_symbol, name_of};
    host.in_subgraph = in.body != source_.entry();
    host.defaults = defaults;
    host.on_assumption = assumed;
    host.chains = &chains_;
    typed result{{}, {node, 0, false}};
    if (op != nullptr) result = call_typer(host, node, *op).infer(*op, source_.arguments(node), previous);
    if (keeps_annotation) result.type = with_traced_strides(result.type, previous->tensor());
    enter_undeclared(in, node, calls);
    if (!calls.empty()) in.calls[node] = std::move(calls);
    return result;
  }

  /// Where the body has a symbol of its own, it is typed with that, and so only once for all offsets and literals.
  body_run enter(subgraph_call& call) {
    const std::span<const node_id> inputs = source_.inputs(call.body);
    const bool again = !entered_.insert(call.body.index).second;
    symbol_set taken;
    for (const value_type& input : call.given.inputs) taken.add(input);
    signature general = call.given;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      value_type& input = general.inputs[i];
      const value_type& declared = source_.type(inputs[i]);
      const std::optional<sym> symbol = declared_symbol(declared, taken);
      if (input.is_scalar() && declared.is_scalar() && symbol && input.scalar().is_constant()) {
        call.given.inputs[i] = input = declared;
      } else if (input.is_tensor() && declared.is_tensor() && input.tensor().offset != declared.tensor().offset &&
                 (symbol || again)) {
        input = at_offset(input.tensor(), own_symbol(inputs[i], taken));
      }
      taken.add(input);
    }
    const instance& typed_body = evaluate(call.body, general);
    return {typed_body.given.inputs, typed_body.outputs};
  }

  /// A subgraph with no layout keeps its inputs as they are.
  void enter_undeclared(const instance& in, node_id node, std::vector<subgraph_call>& calls) {
    for_each_leaf(source_.arguments(node), [&](const argument& leaf) {
      if (!leaf.is(argument_kind::subgraph)) return;
      if (std::any_of(calls.begin(), calls.end(), [&](const subgraph_call& call) { return call.body == leaf.body(); }))
        return;
      subgraph_call& call = calls.emplace_back(subgraph_call{leaf.body(), nullptr, {{}, in.given.recast}});
      for (const node_id input : source_.inputs(leaf.body())) call.given.inputs.push_back(source_.type(input));
      evaluate(call.body, call.given);
      const op_info* op = source_.op(node);
      warnings_.insert(concat(op != nullptr ? std::string(op->name) : source_.name(node),
                              " has no layout for its subgraphs, so their inputs are left as they are"));
    });
  }

  sym symbol_for(node_id owner, std::uint32_t number, interval range, body_id body) {
    if (!symbols_.has(owner, number)) symbols_.add(owner, number, source_.new_name(), body);
    return symbols_.get(owner, number, range);
  }

  /// Graph text annotates the items of a tuple, and not the tuple.
  value_type from_items(node_id tuple) {
    constexpr std::int64_t most_items = 1 << 20;
    std::vector<value_type> items;
    for (const node_id user : source_.users(tuple)) {
      const argument_span given = source_.arguments(user);
      if (source_.op(user) == nullptr || source_.op(user)->role != role::getitem || given.size() != 2) continue;
      if (!given[1].is_integer() || given[1].as_integer() < 0 || given[1].as_integer() > most_items) continue;
      const auto at = static_cast<std::size_t>(given[1].as_integer());
      items.resize(std::max(items.size(), at + 1));
      if (items[at].is_unknown()) items[at] = source_.type(user);
    }
    return items.empty() ? value_type{} : value_type::of_tuple(std::move(items));
  }

  Source& source_;
  std::deque<instance> instances_;
  std::unordered_multimap<std::size_t, instance*> by_hash_;
  std::unordered_set<std::uint32_t> entered_;
  made_up_symbols symbols_;
  view_chains chains_;
  std::set<std::string> warnings_;
  std::size_t depth_ = 0;
};

}  // namespace hoplite::detail::updating
