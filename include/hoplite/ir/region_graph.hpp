// A graph for hosts whose regions use values from above, whose calls have several results, and whose tensors have no
// layout yet.
#pragma once

#include <algorithm>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include <hoplite/ir/ir_traits.hpp>

namespace hoplite {

/// The host lists its calls in program order, and any analysis then reads the graph. A call may use a value of any
/// region that is still open. The graph makes the captures, tuples and items that the passes see.
///
///     g.open_region();
///     const node_id doubled = g.call(twice, {x}, type);   // x is the outer region's
///     const argument branch = g.close_region({doubled});
///     const node_id call = g.call(when, {test, branch});  // becomes when(test, branch, [x])
///     const node_id y = g.result(call, 0, type);
class region_graph {
 public:
  /// The top region is open. The table needs no `getitem` role.
  explicit region_graph(op_table declared) : ops_(std::move(declared)) {
    if (!ops_.find(role::getitem))
      ops_.add({.schema = "region_graph::result(Any call, Any position) -> Any", .role = role::getitem});
    open_region();
  }

  /// Give this table to the passes.
  const op_table& ops() const { return ops_; }

  /// The open region's next input.
  node_id input(value_type type, std::string_view name = {}) {
    const body_id in = current();
    return regions_[in.index].inputs.emplace_back(add({in, std::move(type), storage_.copy(name)}));
  }

  /// A call with regions among its arguments gets one more argument, last: the list of the outer values that any of
  /// them uses. Each region takes those after its own inputs, so its layout ends in a `capture` of that parameter.
  node_id call(op_id op, argument_span given, value_type type = {}, std::string_view name = {}) {
    std::vector<body_id> called;
    for_each_leaf(given, [&](const argument& leaf) {
      if (leaf.is(argument_kind::subgraph)) called.push_back(leaf.body());
    });
    std::vector<argument> with_captures;
    if (!called.empty()) {
      with_captures.assign(given.begin(), given.end());
      with_captures.push_back(share_captures(called));
      given = with_captures;
    }
    const argument_span arguments = localized(given);
    const body_id in = current();
    return regions_[in.index].nodes.emplace_back(add({in, std::move(type), storage_.copy(name), op, arguments}));
  }
  node_id call(op_id op, std::initializer_list<argument> given, value_type type = {}, std::string_view name = {}) {
    return call(op, argument_span(given.begin(), given.size()), std::move(type), name);
  }

  /// One result of a call that has several, or one item of a result that is a list.
  node_id result(node_id of, std::size_t position, value_type type, std::string_view name = {}) {
    const argument key = argument::integer(static_cast<std::int64_t>(position));
    return call(ops_.find(role::getitem), {of, key}, std::move(type), name);
  }

  void open_region() {
    regions_.emplace_back().depth = open_.size();
    if (open_.size() > max_depth) fail("regions nest more than ", max_depth, " deep");
    open_.emplace_back(regions_.size() - 1);
  }

  /// Returns the argument by which one call of the enclosing region names it. Close the top region last.
  argument close_region(argument_span outputs) {
    const argument_span returned = localized(outputs);
    const body_id closed = current();
    regions_[closed.index].outputs = argument::tuple(returned);
    open_.pop_back();
    return argument::of(closed);
  }
  argument close_region(std::initializer_list<argument> outputs) {
    return close_region(argument_span(outputs.begin(), outputs.size()));
  }

  /// The value as the open region sees it: itself, or the input that captures it.
  node_id local(node_id value) {
    const body_id in = current();
    if (at(value).region == in) return value;
    value = original(value);
    if (at(value).region == in) return value;
    const std::size_t depth = regions_[at(value).region.index].depth;
    if (depth >= open_.size() || open_[depth] != at(value).region)
      fail(described(value), " is used outside its region");
    return capture(in, value);
  }

  /// What a capturing input stands for. Any other value is its own.
  node_id original(node_id value) const { return at(value).captures ? at(value).captures : value; }
  /// 0 for a value of the top region.
  std::size_t depth(node_id value) const { return regions_[at(value).region.index].depth; }
  op_id op(node_id node) const { return at(node).op; }
  argument_span arguments(node_id node) const { return at(node).arguments; }
  const value_type& type(node_id value) const { return at(value).type; }
  std::string_view name(node_id value) const { return at(value).name; }
  std::size_t node_limit() const { return nodes_.size(); }

 private:
  friend struct ir_traits<region_graph>;
  static constexpr std::size_t max_depth = 200;

  struct node_entry {
    body_id region;
    value_type type;
    std::string_view name;
    op_id op{};
    argument_span arguments{};
    node_id captures{};
  };

  struct region_entry {
    std::size_t depth = 0;
    std::vector<node_id> inputs;
    std::vector<node_id> nodes;
    argument outputs;
    std::map<node_id, node_id> captures;  ///< by original; they join `inputs` when the region is called
    bool is_called = false;
  };

  const node_entry& at(node_id node) const {
    if (node.index >= nodes_.size()) fail("the graph has no such value");
    return nodes_[node.index];
  }

  std::string described(node_id value) const {
    return name(value).empty() ? detail::concat("value ", value.index) : std::string(name(value));
  }

  body_id current() const {
    if (open_.empty()) fail("the top region is closed");
    return open_.back();
  }

  node_id add(node_entry made) {
    nodes_.push_back(std::move(made));
    return node_id{nodes_.size() - 1};
  }

  argument_span localized(argument_span given) {
    return map_leaves(storage_, given, [&](const argument& leaf) {
      if (leaf.is_value()) return argument(local(leaf.node()));
      return leaf.has_text() ? deep_copy(storage_, {&leaf, 1})[0] : leaf;
    });
  }

  /// Inside a region, a captured tensor has coordinates of its own.
  node_id capture(body_id in, node_id value) {
    const auto [entry, is_new] = regions_[in.index].captures.try_emplace(value);
    if (!is_new) return entry->second;
    value_type seen = type(value);
    if (seen.is_tensor()) seen = contiguous(seen.tensor().dtype, seen.tensor().sizes, seen.tensor().device);
    return entry->second = add({.region = in, .type = std::move(seen), .name = name(value), .captures = value});
  }

  argument share_captures(const std::vector<body_id>& called) {
    std::vector<node_id> all;
    for (const body_id each : called) {
      if (each.index >= regions_.size() || regions_[each.index].depth != open_.size() ||
          std::exchange(regions_[each.index].is_called, true))
        fail("a region can only be given to one call, of the region that encloses it");
      for (const auto& entry : regions_[each.index].captures) all.push_back(entry.first);
    }
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    for (const body_id each : called) {
      for (const node_id value : all) regions_[each.index].inputs.push_back(capture(each, value));
    }
    const std::span<argument> items = storage_.allocate<argument>(all.size());
    std::copy(all.begin(), all.end(), items.begin());
    return argument::list(items);
  }

  op_table ops_;
  std::deque<node_entry> nodes_;
  std::deque<region_entry> regions_;
  std::vector<body_id> open_;
  arena storage_;
};

template <>
struct ir_traits<region_graph> {
  static constexpr bool has_layouts = false;

  ir_traits(const region_graph& g, const op_table&) : g_(g) {
    if (!g.open_.empty()) fail("a region is still open");
  }

  static body_id entry() { return body_id{0U}; }
  const std::vector<node_id>& inputs(body_id body) const { return g_.regions_[body.index].inputs; }
  const std::vector<node_id>& nodes(body_id body) const { return g_.regions_[body.index].nodes; }
  argument outputs(body_id body, arena&) const { return g_.regions_[body.index].outputs; }
  op_id op(node_id node) const { return g_.op(node); }
  argument_span arguments(node_id node, arena&) const { return g_.arguments(node); }
  const value_type& meta(node_id node) const { return g_.type(node); }
  std::string_view name(node_id node) const { return g_.name(node); }
  std::size_t node_limit() const { return g_.node_limit(); }

 private:
  const region_graph& g_;
};

}  // namespace hoplite
