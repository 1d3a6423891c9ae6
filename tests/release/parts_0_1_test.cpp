// The dialects, and the parts for a host's own store, backend or rule, as of release 0.1. Later releases must build and
// pass it unchanged.
#include <hoplite/cache/backend.hpp>
#include <hoplite/cache/compile_cache.hpp>
#include <hoplite/cache/memory_store.hpp>
#include <hoplite/cache/redis_url.hpp>
#include <hoplite/cache/stacked_store.hpp>
#include <hoplite/config/config.hpp>
#include <hoplite/config/joined_options.hpp>
#include <hoplite/dialects/rules/all.hpp>
#include <hoplite/dialects/standard.hpp>
#include <hoplite/ir/graph.hpp>
#include <hoplite/ir/use_index.hpp>
#include <hoplite/support/fixed_list.hpp>
#if __has_include(<hiredis/hiredis.h>)
#include <hoplite/cache/redis_store.hpp>
static_assert(hoplite::entry_store<hoplite::redis_store>);
static_assert(std::constructible_from<hoplite::redis_store, hoplite::redis_params>);
static_assert(std::constructible_from<hoplite::redis_store, std::string_view>);
#endif

#include "support/catch.hpp"

using namespace hoplite;

namespace {

struct list_store {
  std::vector<cache_entry> entries;

  find_result find(digest, entry_filter accept) const { return {first_accepted(entries, accept)}; }
  store_status save(digest, const cache_entry& entry, keep policy) {
    add_entry(entries, entry, policy);
    return {};
  }
  store_usage usage() const { return {.keys = entries.size(), .bytes = 0, .warnings = {}}; }
  store_status clear() {
    entries.clear();
    return {.ok = true, .warnings = {}};
  }
};

struct unchecked_backend {
  static constexpr std::string_view name = "unchecked";
  using options = raw_options;
  static std::string version() { return "1"; }
  static std::string compile(const graph&, compile_context&, const options& given) { return given.mode.value_or(""); }
};

}  // namespace

// Only named, never called, so that none of this is compiled.
std::true_type are_rules(std::initializer_list<shape_rule>);
std::true_type are_families(std::initializer_list<std::span<const std::span<const op_def>>>);

namespace hoplite::rules {
// clang-format off
static_assert(decltype(are_rules({
    attention, flash_attention_cpu, flash_attention_cpu_backward, flash_attention, cudnn_attention,
    efficient_attention, attention_backward, flex_attention, flex_attention_backward, convolution, conv,
    convolution_backward, low_memory_max_pool, pool_backward, upsample, clone, copy, contiguous, to_copy, to,
    fresh_contiguous, fresh_like, sized, full, randint, new_sized, scalar_tensor, arange, iota, randperm, eye,
    linspace, token, inductor_seeds, inductor_lookup_seed, inductor_random, inductor_randint, foreach_norm,
    fused_optimizer, nothing, same_as_self, written, index, index_put, masked_index, masked_index_put, index_update,
    index_fill, scatter, masked_scatter, gather, index_select, embedding, embedding_backward, nonzero, masked_select,
    searchsorted, bucketize, cat, stack, repeat, constant_pad, edge_pad, roll, select_backward, mm, addmm, matmul,
    linear, int_mm, scaled_mm, outer, layer_norm, layer_norm_backward, rms_norm, group_norm, group_norm_backward,
    batch_norm, batch_norm_backward, pointwise, pointwise_float, pointwise_bool, pointwise_real, pointwise_self,
    pointwise_reversed, multiply_add, power, div_mode, where, masked_fill, native_dropout, sum, mean, reduce_same,
    reduce_bool, arg_reduce, reduce_with_indices, aminmax, deviation, var_mean, cumulative, cumulative_with_indices,
    softmax, softmax_backward, topk, sort, argsort, nll_loss_forward, nll_loss_backward, view, view_as, reshape,
    reshape_as, reshape_alias, flatten, unflatten, sym_size, sym_stride, sym_numel, sym_storage_offset, item, getitem,
    python::add, python::sub, python::mul, python::truediv, python::floordiv, python::mod, python::pow, python::min,
    python::max, python::lshift, python::rshift, python::eq, python::ne, python::lt, python::le, python::gt,
    python::ge, python::and_, python::or_, python::not_, python::pos, python::abs, python::to_int, python::floor,
    python::ceil, python::round, python::neg, python::to_float, python::sqrt, python::sum, python::ite, split, chunk,
    tensor_split, unbind, select, slice, narrow, diagonal, unfold, as_strided, expand, expand_as, broadcast_in_dim,
    permute, transpose, t, numpy_t, matrix_transpose, movedim, squeeze, unsqueeze, view_dtype, view_as_real,
    view_as_complex, real, imag, max_pool<2>, avg_pool<2>, adaptive_pool<2>, scatter_view<slice>, foreach<pointwise>,
    in_place<pointwise>, out<pointwise>, restride<transpose>, view_copy<slice>}))::value);
// clang-format on
}  // namespace hoplite::rules

static_assert(decltype(are_families({python::groups, higher_order::groups, aten::views, aten::copies, aten::pointwise,
                                     aten::indexing, aten::foreach, aten::factories, aten::reductions, aten::networks,
                                     aten::scalars, aten::effects}))::value);
static_assert(std::is_same_v<decltype(standard_ops()), op_table>);

TEST_CASE("0.1: a host's own store and backend") {
  STATIC_REQUIRE((entry_store<list_store> && backend_for<unchecked_backend, graph> && max_entries_per_key >= 64));
  const digest key = digest_of("key");
  const cache_entry entry{.guards = "",
                          .code = "code",
                          .links = {inner_link{.key = key, .symbols = {inner_link::unshared}, .attributes = {}}}};
  compile_cache cache{stacked_store(memory_store(), list_store(), keep::first)};
  const auto any = [](const cache_entry&) { return true; };
  CHECK((cache.store().save(key, entry, keep::all).ok && cache.store().remote().find(key, any).entry == entry));
  CHECK((cache.store().local().usage().keys == 1 && cache.counters().inner.write_file == 0));
  CHECK((cache.store().clear().ok && !cache.store().find(key, any).entry));
  const std::vector<value_type> none;
  CHECK(bind_inputs(graph(), op_table(), none).guards().empty());
  CHECK(disk_store_params{}.directory == default_cache_directory());

  const redis_params where = parse_redis_url("redis://me:secret@localhost:7000/2?prefix=ci:");
  CHECK((where.host == "localhost" && where.port == 7000 && where.user == "me" && where.password == "secret"));
  CHECK((where.database == 2 && where.prefix == "ci:" && where.timeout < where.retry_after + where.expiry));
}

TEST_CASE("0.1: option values, patches and small parts") {
  CHECK((type_name(option_value(1.5)) == "float" && value_text(option_value(true)) == "true"));
  config<compile_options> settings;
  {
    const config<compile_options>::scope patch = settings.patch("max_autotune", true);
    CHECK(settings.current().max_autotune);
  }
  CHECK(!settings.current().max_autotune);

  small_vector<int, 2> numbers{1, 2};
  numbers.push_back(3);
  const auto twice = [](int each) { return 2 * each; };
  CHECK(function_ref<int(int)>(twice)(as_span(numbers).back()) == 6);
  STATIC_REQUIRE((fixed_list<int, 1>{1, 2}.overflowed() && to_truth(true) == truth::yes));

  graph g;
  const node_id x = g.add_input(graph::entry(), {});
  use_index uses(g);
  g.set_outputs(graph::entry(), x);
  uses.catch_up();
  CHECK(uses.is_output(x));
}
