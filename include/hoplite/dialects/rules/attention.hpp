// Shape rules for attention. Query, key and value are [batch, heads, length, features].
#pragma once

#include <hoplite/dialects/rules/detail/broadcast.hpp>

namespace hoplite::detail::inferring {

/// Reads query, key and value from three positions in a row, and checks that they fit each other.
struct attention_operands {
  const tensor_type& query;
  const tensor_type& key;
  const tensor_type& value;

  attention_operands(reader& in, std::size_t first, std::size_t least_rank = 4, std::size_t most_rank = 4)
      : query(in.tensor(first)), key(in.tensor(first + 1)), value(in.tensor(first + 2)) {
    in.require_rank(query, least_rank, most_rank, "the query");
    in.require_rank(key, least_rank, most_rank, "the key");
    if (!in.require_rank(value, least_rank, most_rank, "the value")) return;
    in.require_same(query.sizes.back(), key.sizes.back(), "the features of query and key");
    in.require_same(key.sizes[key.rank() - 2], value.sizes[value.rank() - 2], "the lengths of key and value");
  }

  dims result_sizes() const {
    dims sizes = query.sizes;
    sizes.back() = value.sizes.back();
    return sizes;
  }
  tensor_type per_query(dtype element) const { return contiguous(element, part_of(query.sizes, 0, 3), query.device); }
};

/// Stored as [batch, length, heads, features].
inline tensor_type heads_inside(const tensor_type& like, const dims& sizes) {
  return {like.dtype, like.device, sizes,
          strides_in_order(sizes, sizes.size() == 4 ? axis_list{3, 1, 2, 0} : axis_list{1, 2, 0}), 0};
}

/// Dense in the order of the strides of `like`, with features innermost.
inline tensor_type ordered_like(const tensor_type& like, const dims& sizes) {
  axis_list order{3};
  for (std::size_t i = 3; i-- > 0;) {
    auto place = order.end();
    while (place - 1 != order.begin() && hint(like.strides[*(place - 1)]) > hint(like.strides[i])) --place;
    order.insert(place, i);
  }
  return {like.dtype, like.device, sizes, strides_in_order(sizes, order), 0};
}

/// What the fused CUDA kernels return: the result, its log-sum-exp, sequence facts, random state and a debug mask.
inline value_type fused_results(const attention_operands& of, tensor_type result, tensor_type log_sum, tensor_type seed,
                                value_type mask) {
  tensor_type offset = fresh(seed, {});
  return value_type::of_tuple({std::move(result), std::move(log_sum), value_type::none(), value_type::none(),
                               value_type::of_scalar(of.query.sizes[2]), value_type::of_scalar(of.key.sizes[2]),
                               std::move(seed), std::move(offset), std::move(mask)});
}

}  // namespace hoplite::detail::inferring

namespace hoplite::rules {

/// `scaled_dot_product_attention`. Where a fused kernel can run, the result follows the query's layout.
inline value_type attention(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 0, 2, impl::any_rank);
  if (!in) return {};
  const argument dropout = in[in.find("dropout_p")];
  const bool drops = dropout.is(argument_kind::real) && dropout.as_real() != 0;
  bool fused = provably_equal(of.query.sizes.back(), of.value.sizes.back()) &&
               !(drops && of.query.device.kind == device_kind::cpu);
  dims sizes = of.result_sizes();
  for (const tensor_type* one : {&of.query, &of.key, &of.value}) {
    fused = fused && one->rank() == 4 && one->strides.back() == 1 && !provably_different(one->sizes[0], sizes[0]);
    dims batch = one->sizes;
    batch.back() = batch[one->rank() - 2] = 1;
    if (!in.flag(in.find("enable_gqa"))) impl::broadcast(in, sizes, batch);
  }
  if (!in) return {};
  return fused && sizes == of.query.sizes ? impl::preserved(of.query) : impl::fresh(of.query, std::move(sizes));
}

inline value_type flash_attention_cpu(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 0);
  if (!in) return {};
  const tensor_type log_sum = of.per_query(impl::widened(of.query.dtype));
  return value_type::of_tuple({impl::preserved(of.query), impl::heads_inside(log_sum, log_sum.sizes)});
}

/// (grad_out, query, key, value)
inline value_type flash_attention_cpu_backward(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 1);
  if (!in) return {};
  return value_type::of_tuple({impl::heads_inside(of.query, of.query.sizes), impl::heads_inside(of.key, of.key.sizes),
                               impl::heads_inside(of.value, of.value.sizes)});
}

inline value_type flash_attention(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 0);
  if (in.flag(in.find("return_debug_mask")) || !in) return {};
  return impl::fused_results(of, impl::preserved(of.query), of.per_query(dtype::f32),
                             hoplite::contiguous(dtype::u64, {2}, of.query.device), impl::fresh(of.query, {0}));
}

inline value_type cudnn_attention(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 0);
  if (!in) return {};
  tensor_type log_sum = of.per_query(dtype::f32);
  impl::insert_axis(log_sum, 3, 1, 1);
  return impl::fused_results(of, impl::ordered_like(of.query, of.result_sizes()), std::move(log_sum),
                             hoplite::contiguous(dtype::i64, {}, of.query.device), value_type::none());
}

inline value_type efficient_attention(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 0);
  const bool saves = in.flag(in.find("compute_log_sumexp"));
  if (!in) return {};
  const dims& sizes = of.query.sizes;
  const sym padded = saves ? floor_div(sizes[2] + 31, 32) * 32 : 0;
  const tensor_type seed = hoplite::contiguous(dtype::i64, {}, of.query.device);
  return value_type::of_tuple({impl::heads_inside(of.query, of.result_sizes()),
                               hoplite::contiguous(dtype::f32, {sizes[0], sizes[1], padded}, of.query.device), seed,
                               seed});
}

/// (grad_out, query, key, value). The memory-efficient kernel, which alone has a fourth result, has its own layout.
inline value_type attention_backward(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 1);
  if (!in) return {};
  if (call.op.results.size() < 4) {
    return value_type::of_tuple({impl::preserved(of.query), impl::preserved(of.key), impl::preserved(of.value)});
  }
  std::vector<value_type> results;
  for (const tensor_type* one : {&of.query, &of.key, &of.value})
    results.emplace_back(impl::heads_inside(*one, one->sizes));
  results.push_back(value_type::none());
  const dims wanted = in.sizes(in.find("grad_input_mask"));
  const tensor_type* bias = in.optional_tensor(4);
  if (bias && bias->rank() > 0 && wanted.size() == 4 && wanted[3] != 0) {
    dims aligned = bias->sizes;
    aligned.back() = floor_div(aligned.back() + 15, 16) * 16;
    results.back() = tensor_type{bias->dtype, bias->device, bias->sizes, contiguous_strides(aligned), 0};
  }
  return in ? value_type::of_tuple(std::move(results)) : value_type();
}

/// Returns the result, its log-sum-exp and the greatest scores.
inline value_type flex_attention(shape_call& call) {
  impl::reader in(call);
  const impl::attention_operands of(in, 0);
  if (!in) return {};
  const tensor_type scores = of.per_query(dtype::f32);
  return value_type::of_tuple({impl::ordered_like(of.query, of.result_sizes()), scores, scores});
}

/// Returns three gradients, and a tuple with one for each buffer that the score function captures.
inline value_type flex_attention_backward(shape_call& call) {
  constexpr std::size_t score_buffers = 12;
  impl::reader in(call);
  const impl::attention_operands of(in, 0);
  if (!in) return {};
  std::vector<value_type> captured;
  const argument_span buffers = in[score_buffers].items();
  for (const argument& buffer : buffers) {
    if (buffer.is_value() && in.type(buffer).is_unknown()) return {};
    captured.push_back(in.is_tensor(buffer) ? impl::in_format(in, in.type(buffer).tensor(), impl::format::contiguous)
                                            : value_type::none());
  }
  const bool summed = of.key.sizes[0] == 1 && of.query.sizes[0] != 1;
  const auto gradient = [&](const tensor_type& one) {
    return summed ? impl::fresh(one, one.sizes) : impl::ordered_like(one, one.sizes);
  };
  return value_type::of_tuple({impl::ordered_like(of.query, of.query.sizes), gradient(of.key), gradient(of.value),
                               value_type::of_tuple(std::move(captured))});
}

}  // namespace hoplite::rules
