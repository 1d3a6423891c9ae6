// Runs of statements that the dice would rarely bring together by themselves. Each comes near one of the rewrites that
// save a copy, and often misses it.
#pragma once

#include "support/random/updates.hpp"

namespace hoplite_test::generating {

class pattern_writer : public update_writer {
 public:
  using update_writer::update_writer;

 protected:
  void write_pattern(bool mutates) {
    const known base = dice_.one_in(2) ? latest(any()) : target();
    switch (dice_.below(8)) {
      case 0:
      case 1:
      case 2: return concatenate(base, mutates);
      case 3:
      case 4: return keep_old_view(base);
      case 5: return overwrite_later(base);
      case 6: return store_both(base, mutates);
      default: return update_pair(base);
    }
  }

  known refilled(const known& base) {
    const known from = dice_.one_in(2) ? like(base) : fresh("aten::neg", {like(any())});
    return version(base, dice_.one_in(2) ? call("demo::refill", {base, from}) : call("aten::copy", {base, like(base)}));
  }

 private:
  void store(const known& to, const known& from, bool mutates) {
    if (self_overlaps(type(to)) != truth::no) return;
    mutates ? add(call("aten::copy_", {to, from}), to.root, to.original) : version(to, call("aten::copy", {to, from}));
  }

  /// Takes a tensor apart, changes some parts, and joins them again.
  void concatenate(const known& base, bool mutates) {
    if (rank(base) == 0) return;
    const std::int64_t dim = some_dim(base);
    const std::int64_t length = size(base, dim);
    const bool stacks = length <= 4 && dice_.one_in(4);
    std::vector<known> parts;
    for (std::int64_t start = 0, end = 0; start < length; start = end) {
      end = stacks ? start + 1 : dice_.between(start + 1, start == 0 ? length - 1 : length);
      parts.push_back(stacks ? view(base, "aten::select.int", {dim, start})
                             : view(base, "aten::slice.Tensor", {dim, start, end < length ? end : interval::highest}));
    }
    for (known& part : parts) {
      const std::size_t kind = dice_.below(6);
      if (kind == 0) part = like(part);
      if (kind == 1 || kind == 2) part = updated(part);
      if (kind != 3) continue;
      const builtin op = some_producer(part);
      part = fresh(op.pure(), op.given);
    }
    if (!parts.empty() && dice_.one_in(5)) std::swap(parts.front(), parts.back());
    const known whole =
        version(base, call(stacks ? "aten::stack" : "aten::cat", {operands(parts.begin(), parts.end()), dim}));
    if (dice_.one_in(2)) store(dice_.one_in(2) ? base : like(base), whole, mutates);
  }

  void keep_old_view(const known& base) {
    const window place = some_window(base);
    const known early = through(base, place);
    const known next = updated(base);
    const known old = dice_.one_in(3) ? through(base, place) : early;
    if (dice_.one_in(3)) {
      values_.push_back(old);
    } else if (dice_.one_in(2)) {
      fresh("aten::add.Tensor", {old, through(next, place)});
    } else {
      window other = dice_.one_in(2) ? place : some_window(base);
      other.place.insert(other.place.begin(), {updated(next), old});
      version(base, call(other.scatter, other.place));
    }
  }

  void overwrite_later(const known& base) {
    if (dice_.one_in(2)) {
      fresh("aten::neg", {updated(base)});
      refilled(base);
      return;
    }
    const window place = some_window(base);
    known source = like(through(base, place));
    for (int twice = 0; twice < 2; ++twice) {
      operands given = place.place;
      given.insert(given.begin(), {base, source});
      source = fresh("aten::neg", {through(version(base, call(place.scatter, given)), place)});
    }
  }

  void store_both(const known& base, bool mutates) {
    const known other = like(base);
    const node_id both = call("demo::both", {like(base)});
    store(base, add(b_.item(both, 0)), mutates);
    store(other, add(b_.item(both, 1)), mutates);
  }

  void update_pair(const known& base) {
    const known other = like(base);
    if (type(other).dtype != type(base).dtype) return;
    const auto some = [&] { return dice_.one_in(2) ? dice_.among<known>({base, other}) : like(base); };
    const node_id both = call("demo::mix", {base, other, some(), some()});
    version(base, b_.item(both, 0));
    version(other, b_.item(both, 1));
  }
};

}  // namespace hoplite_test::generating
