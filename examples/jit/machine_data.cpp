// The machine's steps that view, move and sum data.
#include "machine.hpp"

namespace jit {

using namespace hoplite;

namespace {

/// The dimensions for which `first` holds, and then the others.
std::vector<std::size_t> partitioned(const std::vector<bool>& first) {
  std::vector<std::size_t> order;
  for (const bool wanted : {true, false}) {
    for (std::size_t d = 0; d < first.size(); ++d) {
      if (first[d] == wanted) order.push_back(d);
    }
  }
  return order;
}

gpu::layout broadcast_sizes(const operands& all) {
  std::vector<std::int64_t> sizes;
  for (const array& each : all) {
    const std::size_t rank = each.shape.rank();
    if (rank > sizes.size()) sizes.insert(sizes.begin(), rank - sizes.size(), 1);
    for (std::size_t d = 0; d < rank; ++d) {
      if (each.shape[d].size != 1) sizes[sizes.size() - rank + d] = each.shape[d].size;
    }
  }
  return gpu::layout(sizes);
}

/// `tensor[indices]` as the device takes it: indexed dimensions first, and `values` by update and then by row.
struct indexed_access {
  array tensor;
  operands indices;
  array values;

  /// An index that is no tensor takes its whole dimension.
  indexed_access(const value& indexed, const std::vector<value>& given, const value& moved)
      : tensor(array_of(indexed)), values(array_of(moved)) {
    std::vector<bool> is_indexed;
    for (const value& index : given) {
      is_indexed.push_back(index.type.is_tensor());
      if (is_indexed.back() && indices.emplace_back(array_of(index)).element_bytes < 4) fail("masks are not supported");
    }
    if (indices.empty() || values.type != tensor.type) fail("expected an index, and values of the tensor's type");
    is_indexed.resize(tensor.shape.rank());
    const std::vector<std::size_t> order = partitioned(is_indexed);
    tensor.shape = tensor.permute(order).shape;
    const gpu::layout updates = broadcast_sizes(indices), row = tensor.shape.part(indices.size(), order.size());
    for (array& index : indices) index.shape = index.broadcast(updates).shape;

    // In PyTorch, the updates' dimensions stand where the indexed ones did if those are adjacent, and else in front.
    const std::size_t leading = order[indices.size() - 1] - order[0] == indices.size() - 1 ? order[0] : 0;
    gpu::layout expected = row.part(0, leading);
    for (const auto dimension : updates) expected.push_back(dimension);
    for (const auto dimension : row.part(leading, row.rank())) expected.push_back(dimension);
    while (values.shape.rank() > expected.rank() && values.shape[0].size == 1)
      values.shape = values.shape.part(1, values.shape.rank());
    std::vector<bool> is_update(expected.rank());
    std::fill_n(is_update.begin() + static_cast<std::ptrdiff_t>(leading), updates.rank(), true);
    values.shape = values.broadcast(expected).permute(partitioned(is_update)).shape;
  }
};

std::size_t wrapped(std::int64_t dim, std::size_t rank) { return static_cast<std::size_t>(dim) + (dim < 0 ? rank : 0); }

}  // namespace

value machine::run_view(const op_info& op, arguments given) {
  value base = value_of(given[op.aliases[0].parameter]);
  const auto [type, is_view] = infer(op, given);
  if (type.is_tuple()) {
    std::vector<value> pieces;
    for (const value_type& piece : type.elements()) pieces.push_back(view(base, piece.tensor()));
    return tuple_of(std::move(pieces));
  }
  if (!type.is_tensor()) return base;
  if (is_view) return view(base, type.tensor());
  value result = new_result(type.tensor());
  const bool reshapes = type.tensor().sizes != base.tensor().sizes;
  queue_.copy(reshapes ? view(result, contiguous(type.tensor().dtype, base.tensor().sizes)) : result, base);
  return result;
}

value machine::run_scatter(const op_info& op, arguments given, node_id node) {
  const value base = value_of(given[0]);
  // The result is laid out as the base is, unless that repeats elements.
  const value_type type = infer(op, given).type;
  value& result = values_[node.index];
  if (op.def.addresses_storage && type == base.type) {
    const tensor_type all_bytes = contiguous(dtype::u8, {base.storage_bytes});
    const value storage = new_result(all_bytes);
    queue_.copy(storage, view(base, all_bytes));
    result = view(storage, base.tensor());
  } else {
    result = new_result(type.tensor());
    queue_.copy(result, base);
  }
  std::vector<argument> of_result(given.begin() + 1, given.end());
  of_result[0] = node;
  queue_.copy(view(result, infer(ops_[op.view], of_result).type.tensor()), value_of(given[1]));
  return result;
}

value machine::run_cat(const op_info& op, arguments given) {
  value result = result_for(op, given);
  const array whole = array_of(result);
  const std::size_t d = wrapped(read_integer(value_of(given[1])), whole.shape.rank());
  std::vector<value> pieces = values_of(given[0]);
  std::vector<operands> copies;
  std::int64_t start = 0;
  for (value& piece : pieces) {
    if (is_empty(piece.tensor())) continue;
    if (piece.tensor().dtype != whole.type) fail("the tensors must have one element type");
    piece = queue_.apart_from(result, piece);
    const array source = array_of(piece);
    copies.push_back({array(whole.slice(d, start, source.shape[d].size), whole.type), source});
    start += source.shape[d].size;
  }
  queue_.flush().copy(copies);
  return result;
}

value machine::run_copy_list(const op_info& op, arguments given) {
  std::vector<value> targets = values_of(given[0]);
  const std::vector<value> sources = values_of(given[1]);
  if (op.written.bits() > 1 || targets.size() != sources.size()) fail("expected a list of targets and one of sources");
  const value_type fresh = op.written.empty() ? infer(op, given).type : value_type();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (fresh.is_tuple()) targets[i] = new_result(fresh.elements()[i].tensor(), static_cast<std::int64_t>(i));
    queue_.copy(targets[i], sources[i]);
  }
  return tuple_of(std::move(targets));
}

value machine::run_index_put(const op_info& op, arguments given) {
  value result = result_for(op, given);
  std::vector<value> indices = values_of(given[1]);
  for (value& index : indices) index = queue_.apart_from(result, index);
  const value values = queue_.apart_from(result, value_of(given[2]));
  if (!op.written[0]) queue_.copy(result, value_of(given[0]));
  const indexed_access put(result, indices, values);
  queue_.flush().index_put(put.tensor, put.indices, put.values, given[3].as_boolean());
  return result;
}

value machine::run_index(const op_info& op, arguments given) {
  value result = result_for(op, given);
  const value source = queue_.apart_from(result, value_of(given[0]));
  const bool selects = op.parameters[1].name == "dim";
  std::vector<value> indices = values_of(given[selects ? 2 : 1]);
  for (value& index : indices) index = queue_.apart_from(result, index);
  if (selects) {
    if (indices[0].tensor().rank() != 1) fail("the index must have one dimension");
    indices.insert(indices.begin(), wrapped(read_integer(value_of(given[1])), source.tensor().rank()), value{});
  }
  const indexed_access get(source, indices, result);
  queue_.flush().index_get(get.values, get.tensor, get.indices);
  return result;
}

value machine::run_flip(const op_info& op, arguments given) {
  value result = result_for(op, given);
  const value source = queue_.apart_from(result, value_of(given[0]));
  array flipped = array_of(source);
  for (const value& dim : values_of(given[1])) {
    if (flipped.shape.rank() > 0)
      flipped = {flipped.flip(wrapped(read_integer(dim), flipped.shape.rank())), flipped.type};
  }
  queue_.flush().copy(std::array{operands{array_of(result), flipped}});
  return result;
}

value machine::run_sum(const op_info& op, arguments given, std::size_t kernel) {
  value result = result_for(op, given);
  const value operand = queue_.apart_from(result, value_of(given[0]));
  std::vector<bool> is_kept = reduced_dimensions(op, given, operand.tensor().rank());
  is_kept.flip();
  const auto kept = static_cast<std::size_t>(std::count(is_kept.begin(), is_kept.end(), true));
  const array source(array_of(operand).permute(partitioned(is_kept)), operand.tensor().dtype);
  const gpu::layout reduced = source.shape.part(kept, is_kept.size());
  operands call{array_of(result)};
  if (call[0].shape.rank() > kept) call[0].shape = call[0].permute(partitioned(is_kept)).shape.part(0, kept);

  value totals;
  const jit::kernel& code = plan_.kernels[kernel];
  device& on = queue_.flush();
  if (code.inputs.size() == 1) {
    dims sizes;
    for (const auto dimension : call[0].shape) sizes.emplace_back(dimension.size);
    totals = allocate(on, contiguous(code.inputs[0], sizes));
    on.sum(call.emplace_back(array_of(totals)), source);
  }
  for (std::int64_t i = 0; call.size() <= code.inputs.size(); ++i) {
    gpu::tensor_ref<void> slice = source;
    std::int64_t rest = i;
    for (std::size_t d = is_kept.size(); d-- > kept; rest /= source.shape[d].size)
      slice = slice.slice(d, rest % source.shape[d].size, 1);
    slice.shape = slice.shape.part(0, kept);
    call.emplace_back(slice, source.type);
  }
  kernels_[kernel]->map({&call, 1}, std::array{reduced.count()});
  return result;
}

}  // namespace jit
