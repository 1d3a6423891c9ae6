#include "machine.hpp"

#include <hoplite/ops/shape_call.hpp>

#include "operators.hpp"

namespace jit {

using namespace hoplite;

namespace {

/// Row `i` of the first dimension.
value row_of(const value& whole, std::int64_t i) {
  tensor_type row = whole.tensor();
  row.offset += i * row.strides[0];
  row.sizes.erase(row.sizes.begin());
  row.strides.erase(row.strides.begin());
  return view(whole, row);
}

std::vector<value> joined(std::vector<value> first, const std::vector<value>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

std::vector<value> machine::run(std::vector<value> inputs) {
  std::vector<value> outputs = run_body(graph::entry(), std::move(inputs));
  queue_.flush();
  return outputs;
}

std::vector<value> machine::run_body(body_id body, std::vector<value> inputs) {
  for (std::size_t i = 0; i < g_.inputs(body).size(); ++i) values_[g_.inputs(body)[i].index] = std::move(inputs.at(i));
  for (const step& each : plan_.steps[body.index]) {
    try {
      call_ = each.node;
      values_[each.node.index] = run_step(each);
    } catch (const error& problem) {
      refuse(g_, ops_, each.node, problem.what());
    }
    // What is held back keeps its memory, so only a foreach body and a run of copies may pile up.
    const bool launches = each.does != action::view && each.does != action::getitem && each.does != action::infer;
    if (launches && !in_foreach_ && ops_[g_.op(each.node)].role != role::copy_into) queue_.flush();
    for (const node_id dead : each.last_uses) values_[dead.index] = {values_[dead.index].type};
  }
  std::vector<value> outputs = values_of(g_.outputs(body));
  for_each_value(g_.outputs(body), [&](node_id node) { values_[node.index] = {}; });
  for (const node_id input : g_.inputs(body)) values_[input.index] = {};
  return outputs;
}

std::vector<value> machine::run_subgraph(std::size_t position, body_id body, std::vector<value> inputs) {
  const node_id call = call_;
  const std::size_t caller = std::exchange(frame_, arena_.frame_of(frame_, call, position));
  std::vector<value> outputs = run_body(body, std::move(inputs));
  frame_ = caller;
  call_ = call;
  return outputs;
}

value machine::run_step(const step& each) {
  const op_info& op = ops_[g_.op(each.node)];
  const arguments given = g_.arguments(each.node);
  switch (each.does) {
    case action::nothing: break;
    case action::infer: return {infer(op, given).type};
    case action::getitem:
      return values_[given[0].node().index].items.at(static_cast<std::size_t>(read_integer(value_of(given[1]))));
    case action::item:
      return {value_type::of_scalar(read_integer(value_of(given[0])), g_.type(each.node).scalar_kind())};
    case action::assertion:
      if (read_integer(value_of(given[0])) == 0) fail(given[1].text());
      break;
    case action::empty: return result_for(op, given);
    case action::arange:
    case action::pointwise: {
      std::vector<value> inputs;
      std::vector<std::int64_t> scalars;
      for (const node_id node : each.tensors) inputs.push_back(values_[node.index]);
      for (const node_id node : each.scalars) scalars.push_back(read_integer(values_[node.index]));
      value result = result_for(op, given);
      if (each.does == action::arange) {
        device_.count_up(
            array_of(inputs.emplace_back(allocate(device_, contiguous(dtype::i64, result.tensor().sizes)))));
      }
      queue_.add(each.kernel, result, std::move(inputs), std::move(scalars));
      return result;
    }
    case action::view: return run_view(op, given);
    case action::sum: return run_sum(op, given, each.kernel);
    case action::scatter: return run_scatter(op, given, each.node);
    case action::cat: return run_cat(op, given);
    case action::copy_list: return run_copy_list(op, given);
    case action::index_put: return run_index_put(op, given);
    case action::index: return run_index(op, given);
    case action::flip: return run_flip(op, given);
    case action::cond: {
      const std::size_t branch = read_integer(value_of(given[0])) != 0 ? 0 : 1;
      return tuple_of(run_subgraph(branch, given[1 + branch].body(), values_of(given[3])));
    }
    case action::while_loop: return run_while_loop(given);
    case action::map: return run_map(given);
    case action::scan: return run_scan(given, each.kernel);
    case action::foreach: return run_foreach(given);
  }
  return {value_type::none()};
}

machine::inferred machine::infer(const op_info& op, arguments given) const {
  const auto type_of = [&](node_id node) -> const value_type& { return values_[node.index].type; };
  shape_call call{op, given, type_of};
  value_type type = op.def.rule != nullptr ? op.def.rule(call) : value_type();
  if (type.is_unknown()) fail(call.problem.empty() ? "its result's type is not known" : call.problem);
  return {std::move(type),
          op.aliases.empty() || op.aliases[0].kind != result_alias::maybe || call.is_view == truth::yes};
}

value machine::value_of(const argument& given) const {
  if (given.is_value()) return values_[given.node().index];
  if (given.is_list()) return tuple_of(values_of(given));
  if (given.is_integer()) return {value_type::of_scalar(given.as_integer())};
  if (given.is(argument_kind::boolean)) return {value_type::of_scalar(given.as_integer(), scalar_kind::boolean)};
  if (given.is(argument_kind::real))
    return {value_type::of_scalar(real_constant(given.as_real()), scalar_kind::floating)};
  return {value_type::none()};
}

std::vector<value> machine::values_of(const argument& list) const {
  if (list.is_value() && values_[list.node().index].type.is_tuple()) return values_[list.node().index].items;
  std::vector<value> items;
  for (const argument& item : elements_of(list)) items.push_back(value_of(item));
  return items;
}

/// For the call in hand. Outputs, and tensors whose size depends on data, lie outside the arena.
value machine::new_result(const tensor_type& type, std::int64_t item) {
  const std::int64_t bytes = is_static(type) ? bytes_needed(type) : 0;
  std::shared_ptr<std::byte> storage = arena_.find(frame_, call_, item, bytes, carries_);
  if (!storage) return allocate(device_, type);
  queue_.reuse(storage, bytes);
  return {type, std::move(storage), bytes};
}

/// The tensor that the call writes, or else a new one.
value machine::result_for(const op_info& op, arguments given) {
  const value_type type = infer(op, given).type;
  const auto written = written_position(op);
  return written ? view(value_of(given[*written]), type.tensor()) : new_result(type.tensor());
}

std::int64_t machine::read_integer(const value& held) {
  if (held.type.is_scalar() && held.type.scalar().is_constant()) return held.type.scalar().constant();
  if (!held.type.is_tensor() || is_floating(held.tensor().dtype) || element_count(held.tensor()) != 1) {
    fail("expected one integer, not ", held.type);
  }
  return download(queue_.flush(), held)[0].whole;
}

value machine::run_while_loop(arguments given) {
  std::vector<value> carried = values_of(given[2]);
  const std::vector<value> captured = values_of(given[3]);
  const std::size_t outer_carries = carries_.size();
  while (read_integer(run_subgraph(0, given[0].body(), joined(carried, captured)).at(0)) != 0) {
    for (const value& each : carried) carries_.push_back(each.storage.get());
    carried = run_subgraph(1, given[1].body(), joined(std::move(carried), captured));
    carries_.resize(outer_carries);
  }
  return tuple_of(std::move(carried));
}

value machine::run_map(arguments given) {
  const body_id body = given[0].body();
  const std::vector<value> mapped = values_of(given[1]), captured = values_of(given[2]);
  for (const value& each : mapped) {
    if (each.tensor().rank() == 0) fail("map_impl cannot take rows of a tensor of rank 0");
  }
  const std::int64_t rows = mapped.at(0).tensor().sizes[0].constant();
  std::vector<value> stacked;
  const auto add_stack = [&](const tensor_type& row) {
    dims sizes = row.sizes;
    sizes.insert(sizes.begin(), rows);
    stacked.push_back(new_result(contiguous(row.dtype, sizes, row.device), std::ssize(stacked)));
  };
  if (rows == 0) for_each_value(g_.outputs(body), [&](node_id node) { add_stack(g_.type(node).tensor()); });
  for (std::int64_t i = 0; i < rows; ++i) {
    std::vector<value> slices;
    slices.reserve(mapped.size());
    for (const value& whole : mapped) slices.push_back(row_of(whole, i));
    const std::vector<value> results = run_subgraph(0, body, joined(std::move(slices), captured));
    for (std::size_t k = 0; k < results.size(); ++k) {
      if (i == 0) add_stack(results[k].tensor());
      queue_.copy(row_of(stacked[k], i), results[k]);
    }
  }
  return tuple_of(std::move(stacked));
}

value machine::run_scan(arguments given, std::size_t kernel) {
  const std::vector<value> inputs = values_of(given[1]);
  std::vector<value> outputs;
  for (const value& input : inputs) {
    const tensor_type& type = input.tensor();
    if (type.sizes != inputs[0].tensor().sizes) fail("the scanned tensors must have the same sizes");
    outputs.push_back(new_result(contiguous(type.dtype, type.sizes, type.device), std::ssize(outputs)));
  }
  operands call;
  for (const value& each : joined(outputs, inputs)) call.push_back(array_of(each));
  queue_.flush();
  kernels_[kernel]->scan(call);
  return tuple_of(std::move(outputs));
}

value machine::run_foreach(arguments given) {
  const bool was_in_foreach = std::exchange(in_foreach_, true);
  value results = tuple_of(run_subgraph(0, given[0].body(), values_of(given[1])));
  in_foreach_ = was_in_foreach;
  return results;
}

}  // namespace jit
