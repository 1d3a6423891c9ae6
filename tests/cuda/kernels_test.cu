// Every kernel against a reference on the host. One unit, so that shared kernels compile once.
#include <hoplite/cuda/launch/copy.cuh>
#include <hoplite/cuda/launch/digest.cuh>
#include <hoplite/cuda/launch/index_accumulate.cuh>
#include <hoplite/cuda/launch/scan.cuh>

#include "cuda/device_tensor.cuh"
#include "release/cuda_0_1.cuh"
#include "support/catch.hpp"

using std::int64_t;
using std::uint32_t;
using std::uint8_t;
using index_refs = std::vector<gpu::tensor_ref<const void>>;

struct scale_and_compare {
  float scale;
  __device__ auto operator()(float x, float y) const { return cuda::std::tuple{scale * x + y, x < y}; }
};

struct add {
  template <class T>
  __host__ __device__ T operator()(T a, T b) const {
    return static_cast<T>(a + b);
  }
};

/// Composes maps x -> a x + b modulo 2^32: exact, and it does not commute.
struct compose {
  __device__ auto operator()(uint32_t a0, uint32_t b0, uint32_t a1, uint32_t b1) const {
    return cuda::std::tuple{a0 * a1, a1 * b0 + b1};
  }
};

namespace {

/// An element whose size is no power of two.
struct rgb {
  rgb(int value = 0)
      : channels{static_cast<uint8_t>(value), static_cast<uint8_t>(value * 3), static_cast<uint8_t>(value * 7)} {}
  uint8_t channels[3];
};

arranged either_way(dice& roll) { return roll.one_in(3) ? arranged::densely : arranged::anyhow; }

template <class T>
void assign(const gpu::tensor_ref<T>& target, const gpu::tensor_ref<T>& source) {
  for (int64_t i = 0; i < target.shape.count(); ++i)
    twin_tensor<T>::element(target, i) = twin_tensor<T>::element(source, i);
}

/// Index tensors for the first dimensions of a target, and the row that each update names (-1 if out of range).
struct random_indices {
  random_indices(dice& roll, const sizes_t& target, std::size_t indexed, const sizes_t& updates, bool distinct)
      : rows(static_cast<std::size_t>(gpu::layout(updates).count())) {
    const int64_t row_count = gpu::layout(target).part(0, indexed).count();
    const int64_t hot = roll.below(3) * 45;
    std::vector<bool> used(static_cast<std::size_t>(row_count));
    for (int64_t& row : rows) {
      row = row_count == 0 || roll.one_in(50) ? -1
            : roll.below(100) < hot           ? roll.below(2) % row_count
                                              : roll.below(row_count);
      if (row >= 0 && distinct && used[static_cast<std::size_t>(row)]) row = -1;
      if (row >= 0) used[static_cast<std::size_t>(row)] = true;
    }
    const auto fill = [&](auto& tensor, std::size_t d) {
      const int64_t weight = std::max<int64_t>(gpu::layout(target).part(d + 1, indexed).count(), 1);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const int64_t outside = roll.one_in(2) ? target[d] : -target[d] - 1;
        const int64_t index = rows[i] < 0 ? (d + 1 == indexed ? outside : 0)
                                          : rows[i] / weight % target[d] - (roll.one_in(3) ? target[d] : 0);
        tensor[static_cast<int64_t>(i)] = static_cast<std::int32_t>(index);
      }
      tensor.upload();
      refs.emplace_back(tensor.device());
    };
    for (std::size_t d = 0; d < indexed; ++d) {
      if (roll.one_in(2))
        fill(wide.emplace_back(roll, updates, either_way(roll)), d);
      else
        fill(narrow.emplace_back(roll, updates, either_way(roll)), d);
    }
  }

  std::vector<int64_t> rows;
  std::vector<twin_tensor<int64_t>> wide;
  std::vector<twin_tensor<std::int32_t>> narrow;
  index_refs refs;
};

/// Calls `test(target, indices, values, elements of a row, fault)` on random shapes.
template <class T, class Test>
void for_random_updates(bool distinct, Test test) {
  dice roll{std::mt19937_64(sizeof(T))};
  for (int round = 0; round < 150; ++round) {
    sizes_t target_sizes = roll.sizes(2, 300), value_sizes = roll.sizes(2, 2000);
    if (target_sizes.empty()) target_sizes.push_back(5);
    random_indices indices(roll, target_sizes, target_sizes.size(), value_sizes, distinct);
    const sizes_t row = roll.sizes(2, 300);
    target_sizes.insert(target_sizes.end(), row.begin(), row.end());
    value_sizes.insert(value_sizes.end(), row.begin(), row.end());
    const arranged how = either_way(roll);
    twin_tensor<T> target(roll, target_sizes, how), values(roll, value_sizes, how);
    const device_array<gpu::index_fault> fault(std::vector<gpu::index_fault>(1));
    CAPTURE(round, to_string(target.device().shape), to_string(values.device().shape));
    test(target, indices, values, gpu::layout(row).count(), fault.data(), roll.options());
    REQUIRE(target.twins_agree());
    const auto outside = values.count() == 0 ? 0 : std::count(indices.rows.begin(), indices.rows.end(), -1);
    REQUIRE(static_cast<int64_t>(fault.read()[0].count) == outside);
  }
}

/// A view of some storage: its sizes and strides, in elements, and where it starts.
struct view {
  gpu::layout shape;
  int64_t offset = 0;

  /// Ends with the last element, so that compute-sanitizer sees any access past that.
  template <class T>
  std::vector<T> storage(dice& roll) const {
    int64_t last = offset;
    for (const auto [size, stride] : shape) last += (size - 1) * std::max<int64_t>(stride, 0);
    std::vector<T> values(static_cast<std::size_t>(last + 1));
    for (T& value : values) value = static_cast<T>(roll.engine());
    return values;
  }

  template <class T>
  gpu::tensor_ref<T> of(T* data) const {
    return {data + offset, shape};
  }
};

/// Scans `a` in place and `b` into `result` on the device, and their twins on the host.
void scan_both(twin_tensor<uint32_t>& a, twin_tensor<uint32_t>& b, twin_tensor<uint32_t>& result, std::size_t d,
               dice& roll) {
  // Odd factors never multiply to zero, so the first step still counts in the last result.
  for (int64_t i = 0; i < a.count(); ++i) a[i] |= 1;
  a.upload();
  const auto tensors =
      gpu::detail::untyped(std::tuple{a.device(), result.device()}, std::tuple{a.device(), b.device()});
  const gpu::layout& shape = tensors[0].shape;
  if (roll.one_in(2) || a.count() == 0) {
    const bool gives_scratch = roll.one_in(2) || gpu::detail::has_few_long_lines(shape, d);
    const odd_scratch scratch(gives_scratch ? gpu::scan_scratch_bytes(tensors, d) : 0);
    gpu::associative_scan(compose{}, std::tuple{a.device(), result.device()}, std::tuple{a.device(), b.device()}, d,
                          scratch.memory, roll.options());
  } else {
    // The tiles that only far larger tensors would get.
    const gpu::detail::scan_policy policy{.fewest_blocks = 1};
    const odd_scratch scratch(gpu::detail::scratch_for({tensors, d, policy}).bytes());
    const compose combine;
    gpu::detail::scan_by_policy(gpu::detail::scan_kernel_for<compose, gpu::types<uint32_t, uint32_t>>, &combine,
                                tensors, d, scratch.memory, roll.options(), policy);
  }
  const int64_t back = shape.part(d + 1, shape.rank()).count();
  for (int64_t i = 0; i < a.count(); ++i) {
    const bool starts = i / back % shape[d].size == 0;
    result[i] = starts ? b[i] : a[i] * result[i - back] + b[i];
    if (!starts) a[i] *= a[i - back];
  }
}

/// Sizes, and the dimension to scan, for each way to fill a tile.
const std::vector<std::pair<sizes_t, std::size_t>> scan_kinds{
    {{300'000}, 0},   {{300'001}, 0},   {{3, 70'001}, 1},   {{150, 2051}, 1},   // one line in many tiles
    {{3000, 32}, 1},  {{9001, 7}, 1},   {{20'000, 2}, 1},   {{70, 1001}, 1},    // stacked lines
    {{70'001, 3}, 0}, {{20'000, 8}, 0}, {{3, 3001, 5}, 1},  {{2000, 101}, 0},   // few columns
    {{700, 1028}, 0}, {{900, 259}, 0},  {{2, 500, 304}, 1}, {{120, 2051}, 0},   // strips
    {{3, 20'000}, 0}, {{5, 9001}, 0},   {{50, 4, 300}, 1},  {{41, 3, 263}, 1},  // stacked strips
    {{900, 6, 7}, 1}, {{40, 1, 50}, 1},                                         // stacked columns
};

hoplite::digest device_digest(const gpu::tensor_ref<const void>& values) {
  const odd_scratch scratch(gpu::digest_scratch_bytes(values));
  const device_array<hoplite::digest> result(1);
  gpu::constant_digest(result.data(), values, scratch.memory);
  return result.read()[0];
}

}  // namespace

TEMPLATE_TEST_CASE("copy follows any strides", "", uint8_t, std::int16_t, rgb, float, double) {
  skip_without_gpu();
  dice roll{std::mt19937_64(sizeof(TestType))};
  for (int round = 0; round < 200; ++round) {
    const sizes_t sizes = roll.sizes(round % 10 == 0 ? 8 : 3, 100'000);
    sizes_t source_sizes = sizes;
    for (auto& size : source_sizes) size = roll.one_in(10) ? 1 : size;
    twin_tensor<TestType> target(roll, sizes, either_way(roll)), source(roll, source_sizes, either_way(roll));
    CAPTURE(round, to_string(target.device().shape), to_string(source.device().shape));
    const gpu::copy_job job{target.device(), source.device().broadcast(target.device().shape)};
    if (round % 2 == 0 || target.count() == 0)
      gpu::copy(job.target, job.source, roll.options());
    else  // In tiles wherever they fit, however few the elements.
      gpu::detail::launch_copy(gpu::detail::copy_nest(job), roll.options(), {.smallest_permuted_bytes = 0});
    assign(target.host(), source.host().broadcast(target.host().shape));
    REQUIRE(target.twins_agree());
  }
}

TEMPLATE_TEST_CASE("each method of copying holds at every alignment", "", uint8_t, std::int16_t, uint32_t, int64_t) {
  skip_without_gpu();
  using method = gpu::detail::copy_method;
  const auto dense = [](const sizes_t& sizes, const sizes_t& source_strides) {
    return std::pair(gpu::layout(sizes), gpu::layout(sizes, source_strides));
  };
  const std::vector<std::pair<method, std::pair<gpu::layout, gpu::layout>>> cases{
      {method::shifted, dense({9, 1001}, {1003, 1})},
      {method::shifted, dense({20'001}, {1})},
      {method::permute, dense({320, 512}, {1, 320})},
      {method::permute, dense({301, 777}, {1, 301})},
      {method::permute, dense({2, 1001, 96}, {96'096, 1, 1001})},              // channels last
      {method::permute, dense({2, 9001, 3}, {27'003, 1, 9001})},               // few channels last
      {method::permute, dense({2, 3, 9001}, {27'003, 1, 3})},                  // and first
      {method::permute, dense({3, 30, 2, 70, 2}, {8400, 70, 4200, 1, 2100})},  // pixel shuffle
      {method::permute, dense({999, 7, 5}, {35, 1, 7})},
      {method::permute, dense({3001, 13}, {15, 1})},
      {method::permute, dense({50, 1001}, {2002, 2})},
      {method::permute, dense({50, 1001}, {1, 0})},
      {method::permute, {gpu::layout({130, 200}, {400, 2}), gpu::layout({130, 200}, {1, 130})}},
      {method::map, {gpu::layout({3001, 3}, {5, 1}), gpu::layout({3001, 3})}},
  };
  dice roll;
  for (const auto& [expected, shapes] : cases) {
    for (int64_t round = 0; round < 6; ++round) {
      const view to{shapes.first, round == 0 ? 0 : roll.below(32)},
          from{shapes.second, round == 0 ? 0 : roll.below(16)};
      auto target = to.storage<TestType>(roll), source = from.storage<TestType>(roll);
      const device_array<TestType> on_target(target), on_source(source);
      const auto nest = gpu::detail::copy_nest({to.of(on_target.data()), from.of(on_source.data())});
      // Odd rounds get the tiles of far larger tensors.
      const gpu::detail::copy_policy policy{.fewest_blocks = round % 2 == 0 ? 1024 : 1, .smallest_permuted_bytes = 0};
      CAPTURE(to_string(to.shape), to.offset, to_string(from.shape), from.offset, round);
      REQUIRE(gpu::detail::route_for(nest, policy).method == expected);
      gpu::detail::launch_copy(nest, roll.options(), policy);
      assign(to.of(target.data()), from.of(source.data()));
      REQUIRE((on_target.read() == target));
    }
  }
}

TEST_CASE("a batch of copies overflows one launch's table") {
  skip_without_gpu();
  dice roll;
  for (const arranged how : {arranged::densely, arranged::anyhow}) {
    std::vector<twin_tensor<std::int16_t>> tensors;
    std::vector<gpu::copy_job> jobs;
    for (std::size_t job = 0; job < 1000; ++job) {
      const sizes_t sizes = job == 500 ? sizes_t{600, 500} : roll.sizes(4, 10'000);
      for (int side = 0; side < 2; ++side) tensors.emplace_back(roll, sizes, how);
      jobs.push_back({tensors[2 * job].device(), tensors[2 * job + 1].device()});
      assign(tensors[2 * job].host(), tensors[2 * job + 1].host());
    }
    gpu::batched_copy(jobs);
    REQUIRE(std::all_of(tensors.begin(), tensors.end(), [](const auto& tensor) { return tensor.twins_agree(); }));
  }
}

TEST_CASE("slice_scatter replaces a slice and keeps the rest") {
  skip_without_gpu();
  dice roll;
  for (int round = 0; round < 100; ++round) {
    sizes_t sizes = roll.sizes(2, 2000);
    sizes.push_back(1 + roll.below(40));
    twin_tensor<float> result(roll, sizes, either_way(roll)), base(roll, sizes, either_way(roll));
    const auto d = static_cast<std::size_t>(roll.below(std::ssize(sizes)));
    const int64_t start = roll.below(sizes[d] + 1), step = 1 + roll.below(2);
    sizes[d] = roll.below((sizes[d] - start + step - 1) / step + 1);
    twin_tensor<float> source(roll, sizes, either_way(roll));
    gpu::slice_scatter(result.device(), base.device(), source.device(), d, start, step);
    assign(result.host(), base.host());
    assign(result.host().slice(d, start, sizes[d], step), source.host());
    CAPTURE(round);
    REQUIRE(result.twins_agree());
  }
}

TEST_CASE("map and foreach_map mix types, give several results and work in place") {
  skip_without_gpu();
  dice roll;
  const bool one_by_one = GENERATE(true, false);
  std::vector<twin_tensor<__half>> xs;
  std::vector<twin_tensor<float>> ys;
  std::vector<twin_tensor<uint8_t>> flags;
  std::vector<gpu::tensor_ref<__half>> x_refs;
  std::vector<gpu::tensor_ref<float>> y_refs;
  std::vector<gpu::tensor_ref<uint8_t>> flag_refs;
  for (int job = 0; job < (one_by_one ? 200 : 1500); ++job) {
    const sizes_t sizes = job % 100 == 0 ? sizes_t{20'001} : roll.sizes(3, 9000);
    const arranged how = roll.one_in(3) ? arranged::anyhow : arranged::densely;
    auto& x = xs.emplace_back(roll, sizes, how);
    auto& y = ys.emplace_back(roll, sizes, how);
    auto& flag = flags.emplace_back(roll, sizes, how);
    const int64_t skip = job % 200 == 0;  // dense, but misaligned
    const auto view = [&](auto tensor) { return skip ? tensor.slice(0, 1, sizes[0] - 1) : tensor; };
    x_refs.push_back(view(x.device()));
    y_refs.push_back(view(y.device()));
    flag_refs.push_back(view(flag.device()));
    for (int64_t i = skip; i < x.count(); ++i) {
      flag[i] = static_cast<float>(x[i]) < y[i];
      x[i] = 0.25F * static_cast<float>(x[i]) + y[i];
    }
    if (!one_by_one) continue;
    gpu::launch_options options = roll.options();
    options.map_threads = 64 << roll.below(4);
    gpu::map(scale_and_compare{0.25F}, std::tuple{x_refs.back(), flag_refs.back()},
             std::tuple{x_refs.back(), y_refs.back()}, options);
  }
  if (!one_by_one) gpu::foreach_map(scale_and_compare{0.25F}, std::tie(x_refs, flag_refs), std::tie(x_refs, y_refs));
  for (std::size_t job = 0; job < xs.size(); ++job) {
    CAPTURE(job, to_string(x_refs[job].shape));
    REQUIRE((xs[job].twins_agree() && flags[job].twins_agree()));
  }
}

TEMPLATE_TEST_CASE("index_put wraps negative indices and skips those out of range", "", uint8_t, rgb, float) {
  skip_without_gpu();
  for_random_updates<TestType>(true,
                               [](auto& target, auto& indices, auto& values, int64_t width, auto* fault, auto options) {
                                 gpu::index_put(target.device(), indices.refs, values.device(), fault, options);
                                 for (int64_t i = 0; i < values.count(); ++i) {
                                   const int64_t row = indices.rows[static_cast<std::size_t>(i / width)];
                                   if (row >= 0) target[row * width + i % width] = values[i];
                                 }
                               });
}

TEMPLATE_TEST_CASE("index_get reads the rows that index_put would write", "", uint8_t, float) {
  skip_without_gpu();
  for_random_updates<TestType>(false,
                               [](auto& source, auto& indices, auto& values, int64_t width, auto* fault, auto options) {
                                 gpu::index_get(values.device(), source.device(), indices.refs, fault, options);
                                 for (int64_t i = 0; i < values.count(); ++i) {
                                   const int64_t row = indices.rows[static_cast<std::size_t>(i / width)];
                                   if (row >= 0) values[i] = source[row * width + i % width];
                                 }
                                 REQUIRE(values.twins_agree());
                               });
}

TEMPLATE_TEST_CASE("long rows are put and got at every alignment", "", uint8_t, std::int16_t, uint32_t, int64_t) {
  skip_without_gpu();
  dice roll;
  const std::vector<int64_t> rows{6, 0, 3, 2};
  const device_array<int64_t> on_rows(rows);
  const index_refs indices{gpu::tensor_ref(on_rows.data(), {4})};
  const device_array<gpu::index_fault> fault(std::vector<gpu::index_fault>(1));
  for (int round = 0; round < 64; ++round) {
    const int64_t width = 257 + roll.below(round % 4 == 0 ? 9000 : 64);
    const view all{{7, width}, roll.below(32)}, some{{4, width}, roll.below(32)};
    auto table = all.storage<TestType>(roll), values = some.storage<TestType>(roll);
    const device_array<TestType> on_table(table), on_values(values);
    const bool gets = round % 2 == 0;
    if (gets)
      gpu::index_get(some.of(on_values.data()), all.of(on_table.data()), indices, fault.data(), roll.options());
    else
      gpu::index_put(all.of(on_table.data()), indices, some.of(on_values.data()), fault.data(), roll.options());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto row = all.of(table.data()).slice(0, rows[i], 1);
      const auto value = some.of(values.data()).slice(0, static_cast<int64_t>(i), 1);
      assign(gets ? value : row, gets ? row : value);
    }
    CAPTURE(round, width, all.offset, some.offset);
    REQUIRE((on_table.read() == table && on_values.read() == values));
  }
}

TEMPLATE_TEST_CASE("index_accumulate adds every update and rounds once", "", __nv_bfloat16, float, double,
                   std::int32_t) {
  skip_without_gpu();
  using sum_type = gpu::compute_t<TestType>;
  for_random_updates<TestType>(
      false, [](auto& target, auto& indices, auto& values, int64_t width, auto* fault, auto options) {
        const odd_scratch scratch(gpu::index_accumulate_scratch_bytes(target.device(), indices.refs));
        gpu::index_accumulate(target.device(), indices.refs, values.device(), fault, scratch.memory, options);
        std::vector<sum_type> sums(static_cast<std::size_t>(target.count()));
        for (int64_t i = 0; i < values.count(); ++i) {
          const int64_t row = indices.rows[static_cast<std::size_t>(i / width)];
          if (row >= 0) sums[static_cast<std::size_t>(row * width + i % width)] += static_cast<sum_type>(values[i]);
        }
        for (int64_t i = 0; i < target.count(); ++i)
          target[i] = static_cast<sum_type>(target[i]) + sums[static_cast<std::size_t>(i)];
      });
}

TEST_CASE("index_accumulate gives the same bits on every run, though its sums are inexact") {
  skip_without_gpu();
  dice roll;
  random_indices indices(roll, {40}, 1, {30'000}, false);
  twin_tensor<float> values(roll, {30'000, 12}, arranged::densely);
  for (int64_t i = 0; i < values.count(); ++i) values[i] /= static_cast<float>(1 + roll.below(1000));
  values.upload();
  const device_array<gpu::index_fault> fault(std::vector<gpu::index_fault>(1));
  const auto run = [&] {
    const device_array<float> sums(std::vector<float>(480));
    const gpu::tensor_ref target(sums.data(), {40, 12});
    const odd_scratch scratch(gpu::index_accumulate_scratch_bytes(target, indices.refs));
    gpu::index_accumulate(target, indices.refs, values.device(), fault.data(), scratch.memory);
    return sums.read();
  };
  const auto first = run();
  for (int again = 0; again < 5; ++again) REQUIRE((run() == first));
  const gpu::index_fault found = fault.read()[0];
  REQUIRE((found.dimension == 0 && (found.index == 40 || found.index == -41)));
}

TEST_CASE("associative_scan keeps the order of its operands on any dimension") {
  skip_without_gpu();
  dice roll;
  for (std::size_t round = 0; round < 300; ++round) {
    const bool is_kind = round < 4 * scan_kinds.size();
    auto [sizes, d] = scan_kinds[round % scan_kinds.size()];
    if (!is_kind) {
      sizes = roll.sizes(4, 60'000);
      if (sizes.empty()) sizes.push_back(4096);
      d = static_cast<std::size_t>(roll.below(std::ssize(sizes)));
    }
    const arranged how = round < 2 * scan_kinds.size() ? arranged::densely : either_way(roll);
    twin_tensor<uint32_t> a(roll, sizes, how), b(roll, sizes, either_way(roll)), result(roll, sizes, how);
    scan_both(a, b, result, d, roll);
    CAPTURE(round, d, to_string(a.device().shape), to_string(b.device().shape), to_string(result.device().shape));
    REQUIRE((a.twins_agree() && result.twins_agree()));
  }
}

TEMPLATE_TEST_CASE("a scan of narrow types carries its state in the type that it computes in", "", __nv_bfloat16,
                   uint8_t) {
  skip_without_gpu();
  using sum_type = gpu::compute_t<TestType>;
  dice roll;
  for (const auto& [sizes, d] : scan_kinds) {
    for (const arranged how : {arranged::densely, arranged::anyhow}) {
      twin_tensor<TestType> x(roll, sizes, how), y(roll, sizes, either_way(roll));
      const std::tuple outputs{y.device()}, inputs{x.device()};
      const odd_scratch scratch(gpu::scan_scratch_bytes(outputs, inputs, d));
      gpu::associative_scan(add{}, outputs, inputs, d, scratch.memory);
      const int64_t back = gpu::layout(sizes)[d].stride;
      std::vector<sum_type> sums(static_cast<std::size_t>(back));
      for (int64_t i = 0; i < x.count(); ++i) {
        sum_type& sum = sums[static_cast<std::size_t>(i % back)];
        y[i] = sum = add{}(i / back % sizes[d] == 0 ? sum_type{} : sum, static_cast<sum_type>(x[i]));
      }
      CAPTURE(d, to_string(x.device().shape), to_string(y.device().shape));
      REQUIRE(y.twins_agree());
    }
  }
}

TEST_CASE("a long scan gives the same bits on every run and at every address, though its sums are inexact") {
  skip_without_gpu();
  dice roll;
  for (const sizes_t& sizes : {sizes_t{3'000'001}, sizes_t{400'001, 7}}) {
    const gpu::layout shape(sizes);
    std::vector<__nv_bfloat16> values(static_cast<std::size_t>(shape.count()));
    // Large values that cancel further on leave each sum's rounding error in plain sight.
    const std::size_t apart = 7 * 30'000;
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto size = static_cast<float>(i % apart < 7 ? 1 << 26 : roll.below(200) - 100);
      values[i] = i / apart % 2 == 0 ? size : -size;
    }
    const device_array<__nv_bfloat16> source(values), work(values.size() + 8);
    const auto run = [&](int offset) {
      const std::tuple tensors{gpu::tensor_ref(work.data() + offset, shape)};
      const odd_scratch scratch(gpu::scan_scratch_bytes(tensors, tensors, 0));
      gpu::copy(std::get<0>(tensors), gpu::tensor_ref(source.data(), shape));
      gpu::associative_scan(add{}, tensors, tensors, 0, scratch.memory);
      return to_string(device_digest(std::get<0>(tensors)));
    };
    const auto first = run(0);
    for (const int offset : {0, 0, 0, 1, 8}) REQUIRE(run(offset) == first);
  }
}

TEMPLATE_TEST_CASE("the device's digest equals the host's", "", uint8_t, rgb, double) {
  skip_without_gpu();
  dice roll;
  const sizes_t edges{0, 1, 511, 512, 4088, 4089, 4096, 4097, 255 * 4096, 255 * 4096 + 1, 256 * 4096 + 16};
  for (std::size_t round = 0; round < 80; ++round) {
    const bool at_edge = round < edges.size();
    twin_tensor<TestType> values(roll, at_edge ? sizes_t{edges[round]} : roll.sizes(4, 100'000),
                                 at_edge ? arranged::densely : arranged::anyhow);
    std::vector<TestType> in_order;
    for (int64_t i = 0; i < values.count(); ++i) in_order.push_back(values[i]);
    CAPTURE(round, to_string(values.device().shape));
    REQUIRE(to_string(device_digest(values.device())) ==
            to_string(hoplite::constant_digest(std::as_bytes(std::span(in_order)))));
  }
}

TEST_CASE("every kernel can be captured in a CUDA graph and replayed") {
  skip_without_gpu();
  dice roll;
  twin_tensor<float> x(roll, {64, 64}, arranged::densely), y(roll, {64, 64}, arranged::densely);
  twin_tensor<__nv_bfloat16> line(roll, {20'000}, arranged::densely);
  twin_tensor<__half> halves(roll, {64, 64}, arranged::densely);
  twin_tensor<uint8_t> flags(roll, {64, 64}, arranged::densely);
  const random_indices distinct(roll, {64}, 1, {64}, true), repeated(roll, {64}, 1, {20'000}, false);
  const device_array<gpu::index_fault> fault(std::vector<gpu::index_fault>(1));
  const device_array<hoplite::digest> hashes(3);
  const odd_scratch scratch(1 << 22);
  cudaStream_t stream = nullptr;
  gpu::check(cudaStreamCreate(&stream), "stream");
  const auto enqueue = [&] {
    const std::array half_list{halves.device()};
    const std::array float_list{y.device()};
    const std::array flag_list{flags.device()};
    gpu::copy(y.device(), x.device().permute({1, 0}), stream);
    gpu::index_put(y.device(), distinct.refs, x.device(), fault.data(), stream);
    gpu::index_accumulate(y.device(), repeated.refs, x.device().slice(0, 3, 1).broadcast({20'000, 64}), fault.data(),
                          scratch.memory, stream);
    gpu::slice_scatter(x.device(), y.device(), y.device().slice(1, 0, 8), 1, 20, 1, stream);
    gpu::foreach_map(scale_and_compare{2}, std::tie(half_list, flag_list), std::tie(half_list, float_list), stream);
    gpu::associative_scan(add{}, std::tuple{line.device()}, std::tuple{line.device()}, 0, scratch.memory, stream);
    gpu::constant_digest(hashes.data(), x.device(), scratch.memory, stream);
    gpu::constant_digest(hashes.data() + 1, halves.device(), scratch.memory, stream);
    gpu::constant_digest(hashes.data() + 2, line.device(), scratch.memory, stream);
  };
  enqueue();
  enqueue();
  const auto expected = hashes.read();

  x.upload();
  halves.upload();
  line.upload();
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  gpu::check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capture");
  enqueue();
  gpu::check(cudaStreamEndCapture(stream, &graph), "capture");
  gpu::check(cudaGraphInstantiate(&replay, graph), "instantiate");
  gpu::check(cudaGraphLaunch(replay, stream), "replay");
  REQUIRE((hashes.read() != expected));
  gpu::check(cudaGraphLaunch(replay, stream), "replay");
  REQUIRE((hashes.read() == expected));
  cudaGraphExecDestroy(replay);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

TEST_CASE("every kernel reaches past 2^31 elements", "[large]") {
  skip_without_gpu();
  // Odd sizes keep the kernels from moving several bytes as one word.
  constexpr int64_t rows = 46'349, columns = 46'351, count = rows * columns;
  constexpr auto bytes = static_cast<std::size_t>(count);
  std::vector<uint8_t> x(bytes);
  std::mt19937_64 engine;
  for (std::size_t i = 0; i < bytes; i += 8) {
    const std::uint64_t word = engine();
    std::memcpy(&x[i], &word, std::min<std::size_t>(8, bytes - i));
  }
  const device_array<uint8_t> x_buffer(x), y_buffer(bytes);
  const gpu::tensor_ref source(x_buffer.data(), {rows, columns}), target(y_buffer.data(), {rows, columns});
  const gpu::tensor_ref flat_source(x_buffer.data(), {count}), flat_target(y_buffer.data(), {count});
  const odd_scratch scratch(1 << 24);
  const auto holds = [&](auto expected) {
    const std::vector<uint8_t> y = y_buffer.read();
    for (std::size_t i = 0; i < bytes; ++i) {
      if (y[i] != static_cast<uint8_t>(expected(i))) return false;
    }
    return true;
  };
  CHECK((device_digest(source) == hoplite::constant_digest(std::as_bytes(std::span(x)))));

  gpu::copy(flat_target, flat_source.flip(0));
  CHECK(holds([&](std::size_t i) { return x[bytes - 1 - i]; }));
  gpu::launch_options narrow;
  narrow.index = gpu::indexing::bits32;
  CHECK_THROWS_WITH(gpu::copy(flat_target, flat_source.flip(0), narrow), mentions("32-bit indexing cannot reach"));

  gpu::copy(target, gpu::tensor_ref(x_buffer.data(), {columns, rows}).permute({1, 0}));
  CHECK(holds([&](std::size_t i) { return x[i % columns * rows + i / columns]; }));

  const std::array sources{source}, targets{target};
  gpu::foreach_map(add{}, std::tie(targets), std::tie(sources, sources));
  gpu::map(add{}, std::tuple{target}, std::tuple{target, source});
  CHECK(holds([&](std::size_t i) { return 3 * x[i]; }));

  gpu::associative_scan(add{}, std::tuple{flat_target}, std::tuple{flat_source}, 0, scratch.memory);
  CHECK(holds([&, sum = 0U](std::size_t i) mutable { return sum += x[i]; }));

  const device_array<int64_t> last_rows(std::vector<int64_t>{-1, rows - 2});
  const index_refs indices{gpu::tensor_ref(last_rows.data(), {2})};
  const device_array<gpu::index_fault> fault(std::vector<gpu::index_fault>(1));
  gpu::copy(target, source);
  gpu::index_put(target, indices, source.slice(0, 0, 2), fault.data());
  gpu::index_accumulate(target, indices, source.slice(0, 0, 2), fault.data(), scratch.memory);
  CHECK(holds([&](std::size_t i) {
    return i / columns < rows - 2 ? x[i] : 2 * x[(rows - 1 - i / columns) * columns + i % columns];
  }));
}

TEST_CASE("bad arguments are refused before anything is launched", "[host]") {
  const gpu::tensor_ref<float> wide(nullptr, {2, 3}), tall(nullptr, {3, 2}), row(nullptr, {3});
  const gpu::tensor_ref<__nv_bfloat16> line(nullptr, {1 << 20});
  const index_refs two{gpu::tensor_ref<int64_t>(nullptr, {2})};
  gpu::index_fault fault{};
  CHECK_THROWS_WITH(gpu::copy(wide, tall), mentions("the sizes of [2, 3][3, 1] and [3, 2][2, 1] differ"));
  CHECK_THROWS_WITH(gpu::copy(row.broadcast(wide.shape), wide), mentions("cannot write to the broadcast tensor"));
  CHECK_THROWS_WITH(gpu::copy(gpu::tensor_ref<void>(nullptr, {3}, 2), row),
                    mentions("take 2 bytes and the source's 4"));
  CHECK_THROWS_WITH(gpu::slice_scatter(wide, wide, wide, 1, 1), mentions("do not fit dimension 1"));
  CHECK_THROWS_WITH(gpu::index_put(wide, two, tall, &fault), mentions("the indexed rows and the values"));
  CHECK_THROWS_WITH(gpu::index_put(wide, two, wide, nullptr), mentions("out of range"));
  CHECK_THROWS_WITH(gpu::index_put(wide, {}, wide, &fault), mentions("0 index tensors"));
  CHECK_THROWS_WITH(gpu::associative_scan(add{}, std::tuple{line}, std::tuple{line}, 1, {}),
                    mentions("no dimension 1"));
  CHECK_THROWS_WITH(gpu::associative_scan(add{}, std::tuple{line}, std::tuple{line}, 0, {}),
                    mentions("scratch memory"));
  CHECK_THROWS_WITH(gpu::constant_digest(nullptr, line, {}), mentions("scratch memory"));
  const std::vector<gpu::tensor_ref<uint8_t>> one{{nullptr, {3}}}, none;
  CHECK_THROWS_WITH(gpu::foreach_map(add{}, std::tie(one), std::tie(one, none)),
                    mentions("one list has 1 tensors and another 0"));
}

TEST_CASE("a scan's scratch memory is a small part of its tensor, and none if its lines are short", "[host]") {
  const auto bytes = [](const gpu::layout& shape, std::size_t d) {
    const std::tuple tensors{gpu::tensor_ref<float>(nullptr, shape)};
    return gpu::scan_scratch_bytes(tensors, tensors, d);
  };
  constexpr std::size_t tensor_bytes = std::size_t{4} << 26;
  CHECK(bytes({1 << 26}, 0) < tensor_bytes / 2000);
  CHECK(bytes({1 << 13, 1 << 13}, 0) < tensor_bytes / 25);
  CHECK(bytes({1 << 21, 32}, 1) == 0);
  CHECK(bytes({4, 1 << 24}, 0) == 0);
}

TEST_CASE("a slice fits exactly if all its positions do, however large the step", "[host]") {
  float storage[10];
  const gpu::tensor_ref line(storage, {5}), evens(storage, gpu::layout({5}, {2}));
  constexpr int64_t huge = std::numeric_limits<int64_t>::max();
  CHECK(to_string(evens.slice(0, 0, 3, 2).shape) == "[3][4]");
  CHECK(to_string(evens.slice(0, 4, 3, -2).shape) == "[3][-4]");
  CHECK(to_string(evens.slice(0, 2, 1, huge).shape) == "[1][2]");
  CHECK_THROWS_WITH(line.slice(0, 1, 3, 2), mentions("do not fit"));
  CHECK_THROWS_WITH(line.slice(0, 3, 3, -2), mentions("do not fit"));
  CHECK_THROWS_WITH(line.slice(0, 2, 3, huge), mentions("do not fit"));
}

TEST_CASE("the host's digest is the one that the docs define", "[host]") {
  std::vector<std::byte> bytes(1'100'000);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::byte>(i % 251);
  const auto of_first = [&](std::size_t count) { return to_string(hoplite::constant_digest({bytes.data(), count})); };
  // From the Python in docs/kernels.md.
  CHECK(of_first(0) == "3ee8dc4f9e7ee49593d76fe148c689ba");
  CHECK(of_first(4088) == "489b647eefc4e240a2daf97be3a71be5");
  CHECK(of_first(4089) == "9fcf3b5c0e99579a0bb0bee251fdb72d");
  CHECK(of_first(1100000) == "e6a744090d32667de6efb0eb93fdc2cc");
}
