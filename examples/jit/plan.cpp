#include "plan.hpp"

#include <hoplite/shape/layout.hpp>
#include <set>

#include "kernel_builder.hpp"
#include "number.hpp"

namespace jit {

using namespace hoplite;

namespace {

class planner {
 public:
  planner(const graph& g, const op_table& ops, const compile_options& options,
          const std::function<bool(const tensor_type&)>& fits)
      : g_(g),
        ops_(ops),
        options_(options),
        fits_in_32_bits_(fits),
        is_used_(g.node_limit()),
        root_(g.node_limit()),
        planned_(g.body_limit()) {
    plan_.steps.resize(g.body_limit());
  }

  plan run() && {
    plan_body(graph::entry(), kernel::map);
    return std::move(plan_);
  }

 private:
  const op_info& op_of(node_id node) const { return ops_[g_.op(node)]; }

  void plan_body(body_id body, kernel::use_type use) {
    if (planned_[body.index]) return;
    planned_[body.index] = true;
    for (const node_id input : g_.inputs(body)) {
      const value_type& type = g_.type(input);
      if (type.is_tensor() && !is_supported(type.tensor().dtype))
        fail(g_.name(input), ": its element type is not supported");
    }
    const auto mark_used = [&](node_id used) { is_used_[used.index] = true; };
    for (const node_id node : g_.nodes(body)) for_each_value(g_.arguments(node), mark_used);
    for_each_value(g_.outputs(body), mark_used);
    std::vector<step> steps;
    for (const node_id node : g_.nodes(body)) {
      if (op_of(node).role != role::attribute || is_used_[node.index])
        steps.push_back({node, action_of(g_, ops_, node)});
    }

    choose_roots(body, steps);
    std::map<std::uint32_t, std::vector<node_id>> members;
    for (step& each : steps) {
      const node_id root = root_[each.node.index];
      if (each.does != action::pointwise) {
        prepare(each);
        continue;
      }
      members[root.index].push_back(each.node);
      if (root == each.node)
        fuse(each, members[root.index], use);
      else
        each.does = action::infer;
    }
    find_last_uses(body, steps);
    plan_.steps[body.index] = std::move(steps);
  }

  /// A pure element-wise node joins the kernel of its users if they all have one, and nothing is written in between.
  void choose_roots(body_id body, const std::vector<step>& steps) {
    struct kernel_so_far {
      std::size_t writes_after;
      std::int64_t size;
    };
    std::map<std::uint32_t, kernel_so_far> kernels;
    std::map<std::uint32_t, node_id> wanted_by;  // no node: it must exist in memory
    const auto want = [&](const argument& operand, node_id by) {
      for_each_value(operand, [&](node_id node) {
        if (const auto [place, is_new] = wanted_by.emplace(node.index, by); !is_new && place->second != by)
          place->second = {};
      });
    };
    want(g_.outputs(body), {});
    std::size_t writes = 0;
    for (auto each = steps.rbegin(); each != steps.rend(); ++each) {
      const node_id node = each->node, user = wanted_by[node.index];
      const op_info& op = op_of(node);
      const bool is_pointwise = each->does == action::pointwise;
      if (!op.written.empty() || op.takes_code) ++writes;
      const bool joins = is_pointwise && user && kernels[user.index].writes_after == writes &&
                         kernels[user.index].size < options_.max_fusion_size;
      const node_id root = root_[node.index] = joins ? user : node;
      kernels[root.index] = {writes, kernels[root.index].size + 1};
      for (std::size_t i = 0; i < g_.arguments(node).size(); ++i)
        want(g_.arguments(node)[i], is_pointwise && !op.written[i] ? root : node_id{});
    }
  }

  void fuse(step& root, const std::vector<node_id>& members, kernel::use_type use) {
    kernel_builder builder(g_, ops_);
    builder.code.use = use;
    for (const node_id member : members) builder.code.results = {builder.add_node(member)};
    root.tensors = builder.tensors;
    root.scalars = builder.scalars;
    const kernel& code = builder.code;
    const bool only_moves = code.terms.size() == 2 && code.inputs == std::vector{code.terms[1].type} &&
                            code.terms[1].callee->name == "copy";
    root.kernel = only_moves ? step::plain_copy : add_kernel(code, root.node, root.tensors);
  }

  void prepare(step& each) {
    const argument_span arguments = g_.arguments(each.node);
    const auto is_tensor = [&](const argument& one) { return one.is_value() && g_.type(one.node()).is_tensor(); };
    if (each.does == action::sum) return prepare_sum(each);
    if (each.does == action::arange) return prepare_arange(each);
    if (each.does == action::scan) return prepare_scan(each);
    for (const argument& one : arguments) {
      if (one.is(argument_kind::subgraph))
        plan_body(one.body(), each.does == action::foreach ? kernel::foreach : kernel::map);
    }
    plan_.reads_back = plan_.reads_back || each.does == action::item ||
                       (each.does == action::cond && is_tensor(arguments[0])) ||
                       (each.does == action::while_loop && is_tensor(elements_of(g_.outputs(arguments[0].body()))[0]));
  }

  /// The kernel adds up its inputs, which are the slices of a short sum or else the device's totals, and rounds.
  void prepare_sum(step& sum) {
    const node_id operand = g_.arguments(sum.node)[0].node();
    const tensor_type& source = g_.type(operand).tensor();
    const dtype result = g_.type(sum.node).tensor().dtype, total = is_floating(source.dtype) ? dtype::f64 : dtype::i64;
    if (is_floating(source.dtype) && !is_floating(result))
      refuse(g_, ops_, sum.node, "floats must be summed as floats");
    const std::vector<bool> reduced = reduced_dimensions(op_of(sum.node), g_.arguments(sum.node), source.rank());
    sym count = 1;
    for (std::size_t d = 0; d < source.rank(); ++d) count *= reduced[d] ? source.sizes[d] : 1;
    constexpr std::int64_t most_inputs = 64;
    const bool unrolls = count.is_constant() && count.constant() > 1 &&
                         count.constant() < std::min(options_.unroll_reductions_threshold, most_inputs);

    kernel_builder builder(g_, ops_);
    std::size_t so_far = builder.add_input(unrolls ? source.dtype : total);
    for (std::int64_t i = 1; unrolls && i < count.constant(); ++i) {
      so_far = builder.add_call(
          "add", {so_far, builder.add_input(source.dtype), builder.add({term::constant, dtype::i64, 1})}, total, total);
    }
    builder.code.results = {family_of(op_of(sum.node)) == "mean"
                                ? builder.add_call("div", {so_far, builder.add_scalar()}, result, dtype::f64)
                                : builder.add_call("copy", {so_far}, result, total)};
    sum.kernel = add_kernel(builder.code, sum.node, unrolls ? std::vector{operand} : std::vector<node_id>{});
  }

  /// The kernel takes each position to `start + position * step`.
  void prepare_arange(step& range) {
    kernel_builder builder(g_, ops_);
    const auto parameter = [&](std::string_view name, std::int64_t otherwise) {
      const std::size_t at = op_of(range.node).position_of(name);
      return builder.term_of(at == op_info::absent ? argument::integer(otherwise) : g_.arguments(range.node)[at],
                             range.node);
    };
    const dtype result = g_.type(range.node).tensor().dtype;
    builder.code.results = {
        builder.add_call("add", {parameter("start", 0), builder.add_input(dtype::i64), parameter("step", 1)}, result,
                         is_floating(result) ? dtype::f64 : dtype::i64)};
    range.scalars = builder.scalars;
    range.kernel = add_kernel(builder.code, range.node, {});
  }

  void prepare_scan(step& scan) {
    const argument_span arguments = g_.arguments(scan.node);
    const body_id combine = arguments[0].body();
    if (!arguments[2].items().empty()) refuse(g_, ops_, scan.node, "a combine cannot have additional inputs");
    kernel_builder builder(g_, ops_);
    builder.code.use = kernel::scan;
    for (const node_id input : g_.inputs(combine)) builder.term_of(input, scan.node);
    for (const node_id node : g_.nodes(combine)) {
      if (!as_pointwise(g_, ops_, node)) refuse(g_, ops_, node, "a scan's combine must be element-wise");
      builder.add_node(node);
    }
    for (const argument& output : elements_of(g_.outputs(combine)))
      builder.code.results.push_back(builder.term_of(output, scan.node));
    for (const argument& input : arguments[1].items()) scan.tensors.push_back(input.node());
    for (std::size_t i = 0; i < scan.tensors.size(); ++i) {
      if (builder.code.terms[builder.code.results.at(i)].type != g_.type(scan.tensors[i]).tensor().dtype) {
        refuse(g_, ops_, scan.node, "the combine must return the element types that it takes");
      }
    }
    scan.kernel = add_kernel(builder.code, scan.tensors.at(0), scan.tensors);
  }

  /// Asks about every tensor of the call, so the index width rests on guards.
  std::size_t add_kernel(kernel code, node_id result, std::vector<node_id> tensors) {
    tensors.push_back(result);
    code.wide = !std::all_of(tensors.begin(), tensors.end(),
                             [&](node_id node) { return fits_in_32_bits_(g_.type(node).tensor()); });
    const auto same = std::find(plan_.kernels.begin(), plan_.kernels.end(), code);
    if (same != plan_.kernels.end()) return static_cast<std::size_t>(same - plan_.kernels.begin());
    plan_.kernels.push_back(std::move(code));
    plan_.typical_counts.push_back(element_count(g_.type(result).tensor()));
    return plan_.kernels.size() - 1;
  }

  void find_last_uses(body_id body, std::vector<step>& steps) const {
    std::set<std::uint32_t> needed_later;
    for_each_value(g_.outputs(body), [&](node_id node) { needed_later.insert(node.index); });
    for (auto each = steps.rbegin(); each != steps.rend(); ++each) {
      const auto use = [&](node_id node) {
        if (needed_later.insert(node.index).second) each->last_uses.push_back(node);
      };
      use(each->node);
      for_each_value(g_.arguments(each->node), use);
      for (const auto* list : {&each->tensors, &each->scalars}) std::for_each(list->begin(), list->end(), use);
    }
  }

  const graph& g_;
  const op_table& ops_;
  const compile_options& options_;
  const std::function<bool(const tensor_type&)>& fits_in_32_bits_;
  std::vector<bool> is_used_;
  std::vector<node_id> root_;
  std::vector<bool> planned_;
  plan plan_;
};

}  // namespace

plan make_plan(const graph& g, const op_table& ops, const compile_options& options,
               const std::function<bool(const tensor_type&)>& fits_in_32_bits) {
  return planner(g, ops, options, fits_in_32_bits).run();
}

}  // namespace jit
