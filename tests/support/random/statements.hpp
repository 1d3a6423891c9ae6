// Writes whole bodies of a random program: inputs, statements, calls of subgraphs, copy-backs and outputs.
#pragma once

#include <set>

#include "support/random/patterns.hpp"

namespace hoplite_test::generating {

class writer : pattern_writer {
 public:
  writer(builder body, dice& thrown, program_style style, int depth = 0)
      : pattern_writer(std::move(body), thrown), style_(style), depth_(depth) {}

  void write_program(program& made, bool is_crowded) {
    nests_ = dice_.one_in(2);
    write_inputs(made.inputs);
    write_statements(is_crowded ? dice_.between(8, 24) : dice_.between(1, dice_.one_in(4) ? 12 : 5));
    operands results = is_crowded ? sums_of_unused(made.graph) : operands{};
    for (std::int64_t left = dice_.between(dice_.one_in(6) ? 0 : 1, 3); left > 0; --left) results.push_back(any());
    if (token_) call("prims::_sink_tokens", {list(token_)});
    b_.output_bare({argument_kind::tuple, results});
  }

 private:
  /// A subgraph that may be called again, and the operands that it was written for.
  struct routine {
    body_id body;
    std::vector<known> given;
  };

  tensor_type some_input_type(bool symbolic) {
    dims sizes = dice_.among<dims>({{4}, {4}, {6}, {2, 4}, {4, 4}, {4, 4}, {3, 4}, {2, 3, 4}, {}});
    if (symbolic && !sizes.empty() && dice_.one_in(2)) sizes[0] = sym::symbol("s0", {3, 64});
    tensor_type made = contiguous(dice_.one_in(12) ? dtype::f16 : dtype::f32, sizes);
    if (dice_.one_in(8)) {
      for (sym& stride : made.strides) stride *= 2;
    } else if (made.rank() == 2 && dice_.one_in(6)) {
      made.strides = {1, sizes[0]};
    }
    if (dice_.one_in(6)) made.offset = 2 * dice_.between(1, 3);
    return made;
  }

  void write_inputs(input_facts& facts) {
    const bool symbolic = dice_.one_in(8);
    const bool overlapping = dice_.one_in(8);
    const auto count = static_cast<std::size_t>(dice_.between(overlapping ? 2 : 1, 3));
    for (std::size_t i = 0; i < count; ++i) {
      tensor_type made = some_input_type(symbolic);
      if (overlapping && i == 1) made.offset = dice_.among<std::int64_t>({0, 0, 2, 4, 16});
      if (symbolic && dice_.one_in(6)) made.offset = 2 * sym::symbol("s1", {0, 64});
      if (overlapping && i == 1 && !dice_.one_in(4)) made.dtype = type(values_[0]).dtype;
      writable_.push_back(add(b_.input(detail::concat("x", i), made)));
      if (dice_.one_in(8)) facts.donated.push_back(i);
    }
    if (overlapping) facts.shared = {{0, 1}};
    if (dice_.one_in(2)) index_ = b_.input("index", contiguous(dtype::i64, {1}));
    if (dice_.one_in(10)) {
      writable_.push_back(add(b_.call_as(contiguous(dtype::f32, {2, 4}), "python::attribute", "state")));
    }
  }

  operands sums_of_unused(const graph& so_far) {
    std::set<node_id> used;
    for (const node_id node : so_far.nodes(b_.body()))
      for_each_value(so_far.arguments(node), [&](node_id operand) { used.insert(operand); });
    operands sums;
    for (const known& each : values_) {
      if (used.insert(each.node).second) unless_refused([&] { sums.push_back(call("aten::sum", {each})); });
    }
    return sums;
  }

  bool mutates() { return style_ == program_style::mutating || (style_ == program_style::mixed && dice_.one_in(2)); }

  void write_statement() {
    const std::size_t kind = dice_.below(28);
    if (kind >= 24) {
      write_pattern(mutates());
    } else if (kind < 2) {
      viewed(any());
    } else if (kind == 2 && dice_.one_in(10)) {
      add(b_.call_as(contiguous(dtype::f32, {4}), "python::attribute", detail::concat("table", b_.body().index)));
    } else if (kind < 7) {
      compute();
    } else if (kind == 7) {
      effect(depth_ == 0 && style_ == program_style::pure);
    } else if (kind < 13 - 2 * static_cast<std::size_t>(depth_) && nests_) {
      call_subgraph();
    } else if (mutates()) {
      write_in_place();
    } else if (kind == 23 && !writable_.empty()) {
      copy_back(dice_.among(writable_));
    } else {
      make_version();
    }
  }

  template <class Step>
  static void unless_refused(Step step) {
    try {
      step();
    } catch (const error&) {  // NOLINT(bugprone-empty-catch): the dice chose operands that don't fit
    }
  }

  void write_statements(std::int64_t count) {
    for (; count > 0; --count) unless_refused([&] { write_statement(); });
    for (const known& input : writable_) {
      const bool changed = latest(input).root != input.root;
      if (style_ != program_style::mutating && dice_.one_in(changed ? 4 : 8) != changed)
        unless_refused([&] { copy_back(input); });
    }
  }

  void copy_back(const known& input) {
    if (self_overlaps(type(input)) != truth::no) return;
    const node_id stored =
        call("aten::copy_", {input, dice_.one_in(6) || latest(input).root == input.root ? like(input) : latest(input)});
    if (dice_.one_in(3)) add(stored, input.root, input.original);
  }

  std::vector<known> some_operands(std::int64_t least, std::int64_t most) {
    std::vector<known> chosen;
    for (std::int64_t left = dice_.between(least, most); left > 0; --left) {
      chosen.push_back(!chosen.empty() && dice_.one_in(6)   ? chosen[0]
                       : !chosen.empty() && dice_.one_in(3) ? like(chosen[0])
                       : dice_.one_in(2)                    ? latest(any())
                                                            : target());
    }
    return chosen;
  }

  writer open_subgraph() {
    writer inner(b_.subgraph(), dice_, style_, depth_ + 1);
    inner.nests_ = true;
    return inner;
  }

  /// With `copies_back`, a pure body may end by storing to these inputs.
  std::vector<known> take(const std::vector<known>& given, bool copies_back, bool as_rows = false) {
    std::vector<known> inputs;
    for (std::size_t i = 0; i < given.size(); ++i) {
      tensor_type made = type(given[i]);
      if (as_rows) {
        made.sizes.erase(made.sizes.begin());
        made.strides.erase(made.strides.begin());
      }
      inputs.push_back(add(b_.input("", made)));
      if (as_rows || !dice_.one_in(8)) floating_.push_back(inputs.back().node);
      if (copies_back) writable_.push_back(inputs.back());
    }
    return inputs;
  }

  operands successors(const std::vector<known>& inputs) {
    operands next;
    for (const known& input : inputs) next.push_back(same_layout_as(input));
    return next;
  }

  /// Each carry may hand its memory to the next that has its layout, as it is, cloned or updated.
  operands next_carries(const std::vector<known>& inputs) {
    operands next = successors(inputs);
    for (std::size_t i = 0; i + 1 < inputs.size(); ++i) {
      if (type(inputs[i]) != type(inputs[i + 1]) || dice_.one_in(3)) continue;
      for (const std::size_t each : {i, i + 1}) {
        known made = latest(inputs[each]);
        unless_refused([&] {
          made = dice_.one_in(3) ? fresh("aten::clone", {made}) : dice_.one_in(4) ? made : updated(made);
        });
        if (type(made) == type(inputs[each]) && (i == 0 || each > i)) next[each] = made;
      }
      std::swap(next[i], next[i + 1]);
    }
    return next;
  }

  /// Some captures become scratch: the body's statements see only what has overwritten them.
  void take_captures(const std::vector<known>& given, bool copies_back) {
    for (const known& input : take(given, copies_back)) {
      if (!dice_.one_in(3) || self_overlaps(type(input)) != truth::no) continue;
      const known filled = version(input, call("demo::refill", {input, values_[0]}));
      std::erase_if(values_, [&](const known& each) { return each.node == input.node; });
      floating_.push_back(filled.node);
    }
  }

  void finish(const operands& results) { b_.output_bare({argument_kind::tuple, results}); }

  /// Takes the operands, and returns one value like each of the first `count`.
  body_id region(const std::vector<known>& given, std::size_t count, bool copies_back, bool returns_any) {
    writer inner = open_subgraph();
    std::vector<known> inputs = inner.take(given, copies_back);
    inner.write_statements(dice_.between(0, 3));
    inputs.resize(count);
    operands results = inner.successors(inputs);
    if (returns_any) results.push_back(inner.any());
    inner.finish(results);
    return inner.b_.body();
  }

  node_id some_predicate() { return call("aten::gt.Scalar", {call("aten::sum", {any()}), 1}); }

  void call_subgraph() {
    const bool wrapped = style_ != program_style::mutating && dice_.one_in(4);
    const bool copies_back = wrapped || style_ == program_style::mixed;
    std::vector<known> bases;
    const auto passed = [&](const std::vector<known>& given) {
      operands all;
      for (const known& each : given) all.push_back(wrapped ? encoded(each, bases) : operand(each));
      return operand(all);
    };
    const auto run = [&](std::string_view op, operands given, std::size_t first, const std::vector<known>& olds) {
      const op_id id = program_ops().at(op);
      if (op == "higher_order::while_loop") given.push_back(keyword("mutated_arg_indices", ""));
      if (op == "higher_order::invoke_subgraph" && !wrapped) given = spread(given);
      const node_id all =
          wrapped ? call("higher_order::auto_functionalized_v2", {id, given, bases}) : b_.apply(id, given);
      take_results(all, first, olds, bases);
    };
    std::vector<known> given = some_operands(1, 3);
    for (std::size_t i = 1; i < given.size() && dice_.one_in(3); ++i) given[i] = fresh("aten::neg", {given[0]});
    const std::size_t count = 1 + dice_.below(given.size());
    const std::vector<known> olds(given.begin(), given.begin() + static_cast<std::ptrdiff_t>(count));
    const std::size_t kind = dice_.below(10);
    if (kind < 3) {
      const body_id first = region(given, count, copies_back, false);
      const body_id second = dice_.one_in(8) ? first : region(given, count, copies_back, false);
      run("higher_order::cond", {some_predicate(), first, second, passed(given)}, 0, olds);
    } else if (kind < 5) {
      if (routines_.empty() || dice_.one_in(2))
        routines_.push_back({region(given, count, copies_back, dice_.one_in(2)), given});
      for (std::int64_t left = dice_.between(1, 2); left > 0; --left) {
        const routine chosen = dice_.among(routines_);
        invoked_.clear();
        bases.clear();
        for (const known& each : chosen.given) invoked_.push_back(same_layout_as(each));
        run("higher_order::invoke_subgraph", {chosen.body, "region", passed(invoked_)}, 0, {invoked_[0]});
      }
    } else if (kind < 8) {
      const std::vector<known> extras = some_operands(0, 2);
      const node_id counter = call("aten::full", {list(), 0, keyword("dtype", dtype::i64)});
      const body_id test = loop_part(olds, extras, copies_back, true);
      const body_id body = loop_part(olds, extras, copies_back, false);
      operands carried{counter};
      for (const known& each : olds) carried.push_back(wrapped ? encoded(each, bases) : operand(each));
      if (dice_.one_in(8)) {
        run("higher_order::while_loop_stack_output", {test, body, carried, passed(extras)}, 1, {});
      } else {
        run("higher_order::while_loop", {test, body, carried, passed(extras)}, 1, olds);
      }
    } else {
      const std::vector<known> rows{target()};
      if (rank(rows[0]) == 0 || size(rows[0], 0) == 0) return;
      const std::vector<known> carried = kind == 8 ? olds : std::vector<known>{};
      const std::vector<known> extras = some_operands(0, 1);
      if (kind == 9 && dice_.one_in(4)) {
        run("higher_order::associative_scan", {combiner(rows[0], extras), list(rows[0]), extras}, 0, {});
        return;
      }
      const body_id body = row_body(carried, rows, extras, copies_back);
      if (kind == 8) {
        run("higher_order::scan", {body, passed(carried), passed(rows), passed(extras)}, 0, carried);
      } else {
        run("higher_order::map_impl", {body, passed(rows), passed(extras)}, 0, {});
      }
    }
  }

  operands spread(operands given) const {
    given.pop_back();
    given.insert(given.end(), invoked_.begin(), invoked_.end());
    return given;
  }

  body_id loop_part(const std::vector<known>& carried, const std::vector<known>& extras, bool copies_back,
                    bool is_test) {
    writer inner = open_subgraph();
    const node_id counter = inner.b_.input("trip", contiguous(dtype::i64, {}));
    const std::vector<known> inputs = inner.take(carried, copies_back && !is_test);
    inner.take_captures(extras, copies_back && !is_test);
    if (is_test) {
      if (dice_.one_in(10)) inner.write_statements(1);
      const node_id early = inner.call("aten::lt.Scalar", {counter, 2});
      inner.b_.output_bare(dice_.one_in(3) ? inner.call("aten::logical_and", {early, inner.some_predicate()}) : early);
    } else {
      inner.write_statements(dice_.between(0, 3));
      operands results = inner.next_carries(inputs);
      results.insert(results.begin(), inner.call("aten::add.Tensor", {counter, 1}));
      inner.finish(results);
    }
    return inner.b_.body();
  }

  body_id row_body(const std::vector<known>& carried, const std::vector<known>& rows, const std::vector<known>& extras,
                   bool copies_back) {
    writer inner = open_subgraph();
    const std::vector<known> inputs = inner.take(carried, copies_back);
    inner.take(rows, copies_back, true);
    inner.take_captures(extras, copies_back);
    inner.write_statements(dice_.between(0, 3));
    operands results = inner.next_carries(inputs);
    results.push_back(inner.any());
    inner.finish(results);
    return inner.b_.body();
  }

  /// Writes nothing: the operator may group its calls in any way.
  body_id combiner(const known& rows, const std::vector<known>& extras) {
    writer inner = open_subgraph();
    const std::vector<known> pair = inner.take({rows, rows}, false, true);
    inner.take(extras, false);
    inner.finish({inner.call("aten::add.Tensor", {inner.updated(inner.fresh("aten::neg", {pair[0]})), pair[1]})});
    return inner.b_.body();
  }

  /// Results from `first` on succeed `olds`, and the last ones succeed `bases`.
  void take_results(node_id all, std::size_t first, const std::vector<known>& olds, const std::vector<known>& bases) {
    const std::size_t count = b_.type(all).elements().size();
    for (std::size_t i = first; i < count; ++i) {
      if (dice_.one_in(8)) continue;
      const node_id item = b_.item(all, i);
      const bool is_base = i + bases.size() >= count;
      const node_id original = is_base                   ? bases[i + bases.size() - count].original
                               : i - first < olds.size() ? olds[i - first].original
                                                         : node_id{};
      floating_.push_back(add(item, {}, original).node);
    }
  }

  program_style style_;
  int depth_;
  bool nests_ = false;
  std::vector<known> writable_;  ///< the inputs and attributes that a pure body may copy back to
  std::vector<routine> routines_;
  std::vector<known> invoked_;
};

}  // namespace hoplite_test::generating
