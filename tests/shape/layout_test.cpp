// Facts about one layout, and the overlap of two.
#include <set>

#include <hoplite/shape/overlap.hpp>

#include "shape/symbols.hpp"

namespace shape_tests {

namespace {

tensor_type view(dims sizes, dims strides, sym offset = 0, dtype element = dtype::f32) {
  return {element, {}, std::move(sizes), std::move(strides), std::move(offset)};
}

/// Every byte of the view, once for each index that reaches it.
std::multiset<std::int64_t> bytes_of(const tensor_type& type, std::int64_t shift = 0) {
  const std::int64_t width = element_size(type.dtype);
  std::vector<std::int64_t> places{type.offset.constant()};
  for (std::size_t i = 0; i < type.rank(); ++i) {
    std::vector<std::int64_t> next;
    for (const std::int64_t place : places) {
      for (std::int64_t k = 0; k < type.sizes[i].constant(); ++k)
        next.push_back(place + k * type.strides[i].constant());
    }
    places = std::move(next);
  }
  std::multiset<std::int64_t> bytes;
  for (const std::int64_t place : places) {
    for (std::int64_t k = 0; k < width; ++k) bytes.insert(place * width + k + shift);
  }
  return bytes;
}

struct enumerated {
  bool overlap = false;
  bool contains = true;
  bool repeats = false;

  enumerated(const tensor_type& a, const tensor_type& b, std::int64_t shift) {
    const auto first = bytes_of(a);
    repeats = std::adjacent_find(first.begin(), first.end()) != first.end();
    for (const std::int64_t byte : bytes_of(b, shift)) {
      overlap = overlap || first.contains(byte);
      contains = contains && first.contains(byte);
    }
  }
};

tensor_type bound(tensor_type type, const bindings& at) {
  const auto bind = [&](sym& value) { value = value_of(value, at).value_or(-1); };
  for (sym& size : type.sizes) bind(size);
  for (sym& stride : type.strides) bind(stride);
  bind(type.offset);
  return type;
}

}  // namespace

TEST_CASE("a layout is contiguous, dense or self-overlapping as its strides say") {
  const sym s = parsed("s");
  const sym n = parsed("n");
  CHECK(is_contiguous(view({4, 1, 6}, {6, 99, 1})));
  CHECK(is_contiguous(contiguous(dtype::f32, {s, n, n})));
  CHECK(!is_contiguous(view({4, 6}, {1, 4})));
  CHECK(is_dense(view({s, 6}, {1, s})));
  CHECK(!is_dense(view({4, 6}, {7, 1})));
  CHECK(storage_extent(view({4, 6}, {7, 1}, 5)) == 27);
  CHECK(storage_extent(view({4, 0}, {7, 1})) == 0);
  CHECK(storage_extent(view({s, 6}, {6, 1})) == 6 * s);
  CHECK(byte_count(view({s, 6}, {0, 1})) == 24 * s);
  CHECK(detail::byte_hull(view({4, 6}, {7, 1}, 5)) == interval{20, 127});
  CHECK(self_overlaps(view({s, 6}, {0, 1})) == truth::yes);
  CHECK(self_overlaps(view({s, s - 1}, {s, 1})) == truth::no);
  CHECK(self_overlaps(view({s, s}, {4, 1})) == truth::maybe);
  CHECK(same_strides(view({1, 6}, {6, 1}), view({1, 6}, {0, 1}, 3)));
  CHECK(!same_layout(view({1, 6}, {6, 1}), view({1, 6}, {6, 1}, 3)));
}

TEST_CASE("overlap of constant layouts is exact") {
  dice random;
  const auto random_view = [&] {
    tensor_type type =
        view({}, {}, random.between(0, 14), std::array{dtype::u8, dtype::f16, dtype::f16, dtype::f32}[random.below(4)]);
    for (std::size_t i = random.below(4); i > 0; --i) {
      type.sizes.push_back(random.between(random.below(20) == 0 ? 0 : 1, 5));
      type.strides.push_back(random.between(random.below(8) == 0 ? -3 : 1, random.below(2) == 0 ? 3 : 13));
    }
    return type;
  };
  for (int round = 0; round < 12000; ++round) {
    const tensor_type a = random_view();
    const tensor_type b = random_view();
    const std::int64_t shift = random.below(2) == 0 ? 0 : random.between(-9, 9);
    const enumerated facts(a, b, shift);
    INFO(to_string(a) << " at " << to_string(a.offset) << ", " << to_string(b) << " at " << to_string(b.offset) << " + "
                      << shift);
    REQUIRE(overlap(a, b, shift) == to_truth(facts.overlap));
    REQUIRE(contains(a, b, shift) == facts.contains);
    REQUIRE(self_overlaps(a) == to_truth(facts.repeats));
  }
}

TEST_CASE("rows, columns, steps and diagonals of a large matrix come out exact") {
  const std::int64_t n = 1'000'000;
  const tensor_type whole = view({n, n}, {n, 1});
  const tensor_type diagonal = view({n}, {n + 1});
  CHECK(overlap(view({n}, {n}, 0), view({n}, {n}, 1)) == truth::no);
  CHECK(overlap(view({n}, {n}, 7), view({n}, {1}, 5 * n)) == truth::yes);
  CHECK(overlap(view({n, n / 2}, {n, 2}), view({n / 2, n}, {2, n}, 1)) == truth::no);
  CHECK(overlap(view({n, n / 2}, {n, 1}), view({n / 2, n}, {1, n}, n / 2)) == truth::no);
  CHECK(overlap(diagonal, view({n - 1}, {n + 1}, 1)) == truth::no);
  CHECK(overlap(diagonal, view({n - 1}, {n}, n)) == truth::no);
  CHECK(overlap(diagonal, view({n / 2, n / 2}, {n, 1}, n / 2)) == truth::no);
  CHECK(overlap(diagonal, view({n / 2, n / 2}, {n, 1}, n / 2 - 1)) == truth::yes);
  CHECK(overlap(view({4096}, {4097}), view({2048, 2048}, {8192, 2}, 1)) == truth::no);
  CHECK(contains(whole, diagonal));
  CHECK(contains(view({n - 2, n - 2}, {n, 1}, n + 1), view({n - 2}, {n + 1}, n + 1)));
  CHECK(!contains(view({n - 1, n - 2}, {n, 1}, n + 1), view({n - 1}, {n + 1}, n + 1)));
  CHECK(overlap(view({interval::highest}, {interval::highest}), view({2}, {1}, 5)) != truth::yes);
}

TEST_CASE("diagonals against blocks agree with enumeration") {
  dice random;
  for (int round = 0; round < 2000; ++round) {
    const tensor_type line = view({random.between(1, 12)}, {random.between(20, 40)}, random.between(0, 60), dtype::u8);
    const tensor_type block = view({random.between(1, 12), random.between(1, 6)}, {random.between(20, 40), 1},
                                   random.between(0, 60), dtype::u8);
    REQUIRE(overlap(line, block) == to_truth(enumerated(line, block, 0).overlap));
  }
}

TEST_CASE("symbolic layouts are told apart by their ends, rows and columns") {
  const sym s = parsed("s");
  const sym t = parsed("t");
  const sym big = parsed("big");
  const tensor_type whole = view({big, t}, {t, 1});
  CHECK(overlap(view({s}, {1}), view({big}, {1}, s)) == truth::no);
  CHECK(overlap(view({t}, {1}), view({t}, {1}, (big - 2) * t)) == truth::no);
  CHECK(overlap(view({t}, {1}), view({t}, {1}, (s - 2) * t)) == truth::maybe);
  CHECK(overlap(view({s}, {t}), view({s}, {t}, 1)) == truth::no);
  CHECK(overlap(view({s}, {t}), view({s}, {t}, t - 1)) == truth::no);
  CHECK(overlap(view({s}, {t}), view({s}, {t}, 2)) == truth::maybe);
  CHECK(overlap(view({s}, {2}), view({t}, {2}, 1)) == truth::no);
  CHECK(overlap(view({s, 64}, {128, 1}), view({s, 32}, {128, 1}, 64)) == truth::no);
  CHECK(overlap(view({s, t}, {2 * t, 1}), view({s, t}, {2 * t, 1}, t)) == truth::no);
  CHECK(overlap(view({4}, {1}, 4 * parsed("u")), view({4}, {1}, 4 * parsed("u")), 16) == truth::no);
  CHECK(overlap(whole, view({t}, {1})) == truth::yes);
  CHECK(contains(whole, view({big - 2, t - 1}, {t, 1}, t + 1)));
  CHECK(contains(whole, view({big * t}, {1})));
  CHECK(contains(whole, view({t, big}, {1, t})));
  CHECK(!contains(whole, view({s, t}, {t, 1})));
}

TEST_CASE("claims about symbolic layouts hold for every value") {
  dice random;
  const std::array<std::string, 4> names{"s", "t", "n", "small"};
  const auto all = [](std::initializer_list<const char*> texts) {
    std::vector<sym> values;
    for (const char* text : texts) values.push_back(parsed(text));
    return values;
  };
  const auto sizes = all({"1", "2", "3", "s", "s", "t", "t", "n", "s - 1", "t - 2", "(s + 1)//2", "Min(s, 3)", "s*t"});
  const auto strides =
      all({"1", "1", "1", "2", "0", "4", "t", "t", "s", "2*t", "t + 1", "s*t", "n", "Max(1, n)", "-1"});
  const auto offsets =
      all({"0", "0", "0", "1", "2", "t", "s", "t - 1", "t + 1", "s*t", "s*t - t", "n", "small*t", "Mod(n, t)"});
  const auto random_view = [&] {
    tensor_type type =
        view({}, {}, offsets[random.below(offsets.size())], random.below(5) == 0 ? dtype::u8 : dtype::f16);
    for (std::size_t i = random.below(3); i > 0; --i) {
      type.sizes.push_back(sizes[random.below(sizes.size())]);
      type.strides.push_back(strides[random.below(strides.size())]);
    }
    return type;
  };
  int disjoint = 0;
  int contained = 0;
  for (int round = 0; round < 2500; ++round) {
    const tensor_type a = random_view();
    const tensor_type b = random_view();
    const std::int64_t shift = random.below(4) == 0 ? random.between(-3, 3) : 0;
    INFO(to_string(a) << " at " << to_string(a.offset) << ", " << to_string(b) << " at " << to_string(b.offset) << " + "
                      << shift);
    const truth overlaps = overlap(a, b, shift);
    const bool covers = contains(a, b, shift);
    const truth repeats = self_overlaps(a);
    const bool dense = is_dense(a);
    disjoint += overlaps == truth::no ? 1 : 0;
    contained += covers ? 1 : 0;
    for (const std::int64_t spread : {0, 1, 2, 2, 3}) {
      const bindings at = random.point(names, spread);
      const enumerated facts(bound(a, at), bound(b, at), shift);
      REQUIRE(agrees(overlaps, facts.overlap));
      REQUIRE((!covers || facts.contains));
      REQUIRE(agrees(repeats, facts.repeats));
      REQUIRE((!dense || is_dense(bound(a, at))));
    }
  }
  CHECK(disjoint > 200);
  CHECK(contained > 30);
}

}  // namespace shape_tests
