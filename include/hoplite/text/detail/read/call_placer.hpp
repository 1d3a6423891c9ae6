// Places the results of calls that take no subgraph, by their schemas and shape rules.
#pragma once

#include <string>
#include <vector>

#include <hoplite/ir/detail/lazy_views.hpp>
#include <hoplite/ops/shape_call.hpp>
#include <hoplite/shape/detail/limits.hpp>
#include <hoplite/text/detail/read/placement.hpp>

namespace hoplite::detail::text {

class call_placer {
 public:
  call_placer(module& m, placement_table& places)
      : ops_(m.ops), graph_(m.graph), places_(places), from_offset_(graph_.node_limit()) {}

  placement result_of(node_id node, const op_info& op, argument_span arguments) {
    has_transforms_ = has_transforms_ || op.def.transforms;
    const bool scatters = !op.def.scatter_of.empty();
    const bool keeps_layout = scatters || (op.def.keeps_layout && !arguments.empty());
    const bool checks_limits = graph_.type(node).is_unknown() && !op.returns_several() && places_.checks_views();
    if (!keeps_layout && gives_view(op)) {
      const inferred found = run_rule(node, op, arguments);
      if (checks_limits) check_limits(found.type);
      return view_result(node, op, arguments, op.aliases[0], found);
    }
    if (checks_limits) check_limits(run_rule(node, op, arguments).type);
    if (scatters && op.view && places_.checks_views()) check_scatter(node, op, arguments);
    if (keeps_layout) return kept_layout(node, op, arguments);
    if (op.results.size() != 1) {
      placement found = results_by_schema(op, arguments, {});
      if (!op.def.may_alias.empty() && !found.items.empty() && run_rule(node, op, arguments).is_view == truth::no) {
        found.items[0] = {};
      }
      return found;
    }
    const result_alias alias = op.aliases[0];
    if (alias.kind == result_alias::fresh) return {.storage = bytes_reached(graph_.type(node))};
    const argument& written = arguments[alias.parameter];
    if (written.is_value() && bytes_reached(graph_.type(node)) > bytes_reached(graph_.type(written.node()))) {
      places_.forget_sizes();  // as `out=` does to a tensor that is too small
    }
    return places_.placement_of(written);
  }

  placement results_by_schema(const op_info& op, argument_span arguments, argument_span bases) const {
    placement found{.complete = true};
    for (const result_alias& alias : op.aliases) {
      found.items.push_back(alias.kind == result_alias::fresh  ? placement{}
                            : alias.kind == result_alias::same ? places_.placement_of(arguments[alias.parameter], bases)
                                                               : placement::unknown());
    }
    return found;
  }

  /// An annotation that rests on an offset is out of date, since made-up symbols are numbered anew on each reading.
  void update_scalar(node_id node, const op_info& op, argument_span arguments) {
    const bool named = has_made_up_offset(graph_.type(node).scalar());
    bool derived = op.role == role::storage_offset;
    for_each_value(arguments, [&](node_id operand) { derived = derived || from_offset_[operand.index]; });
    from_offset_[node.index] = derived || named;
    if (!derived && !named) return;
    const value_type type = run_rule(node, op, arguments).type;
    if (type.is_scalar() && !type.scalar().is_unknown()) {
      graph_.set_type(node, type);
    } else if (named) {
      graph_.set_type(node, value_type::of_scalar(sym::unknown(), graph_.type(node).scalar_kind()));
    }
  }

 private:
  struct inferred {
    value_type type;
    truth is_view = truth::maybe;
    std::string problem{};
  };

  /// With `instead`, the rule sees that type for the node `replaced`.
  inferred run_rule(node_id node, const op_info& op, argument_span arguments, node_id replaced = {},
                    const value_type& instead = {}) const {
    if (op.def.rule == nullptr) return {};
    const auto type_of = [&](node_id operand) -> const value_type& {
      return operand == replaced ? instead : graph_.type(operand);
    };
    const auto lazy = [&](node_id operand) { return is_lazy(operand); };
    shape_call call{op, arguments, type_of, &graph_.type(node)};
    call.is_lazy = lazy;
    return {op.def.rule(call), call.is_view, std::move(call.problem)};
  }

  static placement placement_in(const value_type& type, std::int64_t storage) {
    if (type.is_tensor()) return {type.tensor().offset, storage};
    placement found{.offset = sym::unknown(), .complete = type.is_tuple()};
    for (const value_type& item : type.elements()) found.items.push_back(placement_in(item, storage));
    return found;
  }

  truth is_lazy(node_id value) const {
    if (!has_transforms_ || !graph_.type(value).is_tensor()) return truth::no;
    const auto call_of = [&](node_id link) {
      return std::pair(graph_.is_input(link) ? nullptr : &ops_[graph_.op(link)], graph_.arguments(link));
    };
    return chains_.is_lazy(value, graph_.type(value).tensor().dtype, graph_.body_of(value) != graph::entry(), call_of);
  }

  /// The result copies its base's whole storage, unless the base overlaps itself or is lazy: then it is dense, at 0.
  placement kept_layout(node_id node, const op_info& op, argument_span arguments) const {
    placement kept = places_.placement_of(arguments[0]);
    if (!arguments[0].is_value()) return kept;
    if (kept.offset == 0) {
      const value_type& base = graph_.type(arguments[0].node());
      const value_type& result = graph_.type(node);
      const bool is_relaid = base.is_tensor() && result.is_tensor() && base.tensor().strides != result.tensor().strides;
      return is_relaid ? placement{} : kept;
    }
    const value_type type = run_rule(node, op, arguments).type;
    if (type.is_tensor()) return {type.tensor().offset};
    return is_lazy(arguments[0].node()) == truth::no ? kept : placement::unknown();
  }

  /// The scatter's source is left out: its annotation may be stale.
  void check_scatter(node_id node, const op_info& scatter, argument_span arguments) const {
    const op_info& view = ops_[scatter.view];
    small_vector<argument, 8> viewed(arguments.begin(), arguments.end());
    viewed.erase(viewed.begin() + 1);
    // An expanded base is made dense first, and it is that storage which is addressed.
    const value_type made = view.def.addresses_storage ? run_rule(node, scatter, arguments).type : value_type{};
    if (made.is_tensor() && viewed[0].is_value() && made != graph_.type(viewed[0].node())) {
      const value_type part = run_rule(node, view, as_span(viewed), viewed[0].node(), made).type;
      if (part.is_tensor()) return places_.check_inside(part.tensor(), bytes_reached(made));
    }
    view_result(node, view, as_span(viewed), {result_alias::view, 0}, run_rule(node, view, as_span(viewed)));
  }

  /// What would be refused in an annotation is refused where the arguments alone say it.
  static void check_limits(const value_type& type) {
    if (const std::string fault = type.is_tensor() ? exceeded_limit(type.tensor()) : ""; !fault.empty()) fail(fault);
  }

  static bool gives_view(const op_info& op) {
    if (op.results.size() != 1 || op.aliases[0].kind == result_alias::fresh) return false;
    return op.aliases[0].kind != result_alias::same || !op.def.restrides.empty();
  }

  /// `found` is what the operator's rule gives.
  placement view_result(node_id node, const op_info& op, argument_span arguments, result_alias alias,
                        const inferred& found) const {
    const argument& operand = arguments[alias.parameter];
    if (!operand.is_value() || !graph_.type(operand.node()).is_tensor()) return placement::unknown();
    const tensor_type& base = graph_.type(operand.node()).tensor();
    if (!found.problem.empty() && places_.checks_views()) {
      // Annotated strides may be stale, so only a refusal that doesn't depend on them stands.
      const tensor_type packed = contiguous(base.dtype, base.sizes, base.device);
      if (!run_rule(node, op, arguments, operand.node(), packed).problem.empty()) fail(op.name, ": ", found.problem);
    }
    if (alias.kind == result_alias::maybe && (found.is_view != truth::yes || !found.problem.empty())) {
      return found.is_view == truth::no || base.offset == 0 ? placement{} : placement::unknown();
    }
    if (!found.problem.empty()) return placement::unknown();
    const std::int64_t storage = places_.placement_of(operand).storage;
    if (op.def.addresses_storage && found.type.is_tensor()) places_.check_inside(found.type.tensor(), storage);
    if (graph_.op(node) == op.id) check_annotated_view(graph_.type(node), found.type);
    return placement_in(found.type, storage);
  }

  /// Other stale annotations are left to `update_meta`, but one that adds elements would make the passes overreach.
  void check_annotated_view(const value_type& annotated, const value_type& inferred_type) const {
    if (!places_.checks_views() || !annotated.is_tensor() || !inferred_type.is_tensor()) return;
    const tensor_type& claimed = annotated.tensor();
    const tensor_type& real = inferred_type.tensor();
    if (claimed.sizes == real.sizes || !provably_less(byte_count(real), byte_count(claimed))) return;
    fail("the view lies outside its base: it is annotated with the sizes ", claimed.sizes, ", but has only ",
         real.sizes, ". If the annotation is stale, run --update-meta first");
  }

  const op_table& ops_;
  graph& graph_;
  placement_table& places_;
  std::vector<bool> from_offset_;  ///< by node: it is a scalar that is computed from an offset
  mutable view_chains chains_;
  bool has_transforms_ = false;  ///< some call so far makes a lazy view
};

}  // namespace hoplite::detail::text
