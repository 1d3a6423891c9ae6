// The index of views: it must offer every view that overlaps, and should offer few others.
#include <functional>
#include <set>

#include <hoplite/shape/detail/region_index.hpp>

#include "symbols.hpp"

namespace shape_tests::indexed {

using detail::regions::search_step;

struct views {
  std::vector<tensor_type> all;
  detail::regions::region_index<std::size_t> index;
  std::size_t steps = 0;

  void add(const tensor_type& view) {
    index.items_at({&view, 0}).push_back(all.size());
    all.push_back(view);
  }

  std::set<std::size_t> near(const tensor_type& view) {
    std::set<std::size_t> found;
    const auto note = [&](std::size_t each) {
      found.insert(each);
      return search_step::keep;
    };
    index.for_each_near(
        {&view, 0}, [&] { return ++steps > 0; }, note);
    return found;
  }
};

inline tensor_type view_of(dims sizes, dims strides, sym offset, dtype element = dtype::f32) {
  return {element, {}, std::move(sizes), std::move(strides), std::move(offset)};
}

inline tensor_type at_point(tensor_type view, const bindings& at) {
  for (dims* part : {&view.sizes, &view.strides}) {
    for (sym& each : *part) each = *value_of(each, at);
  }
  view.offset = *value_of(view.offset, at);
  return view;
}

TEST_CASE("the index offers each view that overlaps, at any values of the symbols") {
  const bool is_symbolic = GENERATE(false, true);
  const std::array<std::string, 3> names{"big", "s1", "small"};
  const sym rows = is_symbolic ? parsed("s1") : 5;
  const sym columns = is_symbolic ? parsed("big") : 7;
  const sym moved = is_symbolic ? parsed("small") : 3;
  dice random;
  const auto pick = [&](std::initializer_list<sym> from) { return from.begin()[random.below(from.size())]; };
  views indexed;
  for (int i = 0; i < 90; ++i) {
    tensor_type view = view_of({}, {}, random.between(0, 3), random.below(4) == 0 ? dtype::u8 : dtype::f32);
    view.offset += pick({0, 0, 1, 8, columns, columns * rows}) * (random.between(0, 4) + pick({0, 0, moved}));
    for (std::size_t dim = random.below(3); dim > 0; --dim) {
      view.sizes.push_back(pick({1, 2, 3, rows, columns, columns - 1, moved}));
      view.strides.push_back(pick({0, 1, 1, 2, 8, columns, columns, columns + 1, columns * rows}));
    }
    indexed.add(view);
  }
  std::vector<std::set<std::size_t>> offered;
  offered.reserve(indexed.all.size());
  for (const tensor_type& view : indexed.all) offered.push_back(indexed.near(view));
  std::size_t apart = 0;
  for (int trial = 0; trial < (is_symbolic ? 6 : 1); ++trial) {
    const bindings at = random.point(names, 4);
    std::vector<tensor_type> real;
    real.reserve(indexed.all.size());
    for (const tensor_type& view : indexed.all) real.push_back(at_point(view, at));
    for (std::size_t a = 0; a < real.size(); ++a) {
      for (std::size_t b = 0; b < real.size(); ++b) {
        if (offered[a].contains(b)) continue;
        ++apart;
        if (overlap(real[a], real[b]) != truth::no) FAIL(to_string(real[a]) << " meets " << to_string(real[b]));
      }
    }
  }
  CHECK(apart > 1000);
}

TEST_CASE("the index finds a row, column or tile among many in a few steps") {
  const sym s0 = sym::symbol("s0", {2});
  const sym wide = sym::symbol("s1", {400});
  const sym u0 = sym::symbol("u0", {0});
  const std::vector<std::function<tensor_type(std::int64_t)>> kinds{
      [](std::int64_t i) { return view_of({8}, {1}, 8 * i); },
      [](std::int64_t i) { return view_of({8}, {400}, i); },
      [](std::int64_t i) {
        return view_of({3, 3}, {60, 1}, i / 20 * 180 + i % 20 * 3);
      },
      [](std::int64_t i) { return view_of({i + 1}, {1}, i * (i + 1) / 2); },
      [&](std::int64_t i) { return view_of({4}, {1}, u0 + 4 * i); },
      [&](std::int64_t i) { return view_of({s0}, {400}, i); },
      [&](std::int64_t i) { return view_of({s0}, {wide}, i); },
      [&](std::int64_t i) { return view_of({s0}, {1}, (u0 + i) * s0); },
      [&](std::int64_t i) {
        return view_of({wide, s0}, {400 * s0, 1}, i * s0);
      }};
  const std::size_t kind = GENERATE_COPY(range<std::size_t>(0, kinds.size()));
  CAPTURE(kind);
  views indexed;
  for (std::int64_t i = 0; i < 400; ++i) indexed.add(kinds[kind](i));
  for (std::size_t i = 5; i < 400; i += 40) CHECK(indexed.near(indexed.all[i]).contains(i));
  CHECK(indexed.steps <= 200);
}

}  // namespace shape_tests::indexed
