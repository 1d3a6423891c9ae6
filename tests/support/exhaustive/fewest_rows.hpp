// The fewest rows that a small program can copy, by trying every order and every choice. It includes none of hoplite.
#pragma once

#include <algorithm>
#include <array>
#include <climits>
#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "support/exhaustive/small_program.hpp"

namespace hoplite_test::exhaustive {

/// Runs any call whose operands exist, in each of its forms:
///
///     form                                              rows copied
///     a new tensor                                      all of `a`; none for `add` and `sum`
///     `add` or `put` in place, a `clone` that shares    none
///     `add` into `b`, or into its store's input         none
///     `scatter` in place, `store`                       `b`; none if it lies there already
///     the same, by the `add` that makes `b` (`out=`)    none
///
/// A write may not change rows that are yet to be read, unless they are copied first: a view, all of its tensor, or the
/// call's own operand. Each value is saved in that way at most once. An output may also be copied for the caller alone.
class exhaustive_search {
 public:
  /// With `has_more_choices` it has one that the pass lacks: to update a saved copy.
  explicit exhaustive_search(const small_program& steps, bool has_more_choices = false)
      : steps_(steps), has_more_choices_(has_more_choices) {}

  unsigned fewest_rows() {
    state start;
    for (std::size_t value = 0; value < steps_.size(); ++value) {
      if (is(value, kind::input) || is(value, kind::view)) start.done |= bit(value);
      if (is(value, kind::input)) start.places[value] = own_memory(value);
    }
    search(start, 0);
    return best_;
  }

 private:
  static constexpr std::size_t most_steps = 48;
  using set = std::uint64_t;

  /// Memory is named by the value that it was allocated for, from 1; saved copies come after those.
  struct place {
    std::uint8_t memory = 0;
    std::uint8_t first = 0;
    friend bool operator==(const place&, const place&) = default;
  };

  /// A view has a place only once it parts from its tensor.
  struct state {
    set done = 0;
    set copied_out = 0;  ///< outputs that the caller gets a copy of
    std::array<place, most_steps> places{};
  };

  static set bit(std::size_t at) { return set{1} << at; }
  static set rows_from(unsigned first, unsigned count) { return (bit(count) - 1) << first; }
  static place own_memory(std::size_t value) { return {static_cast<std::uint8_t>(value + 1)}; }
  static place copy_of(std::size_t value) { return own_memory(most_steps + value); }
  static place moved(place at, unsigned rows) { return {at.memory, static_cast<std::uint8_t>(at.first + rows)}; }

  bool is(std::size_t value, kind what) const { return steps_[value].what == what; }
  bool exists(const state& now, std::size_t value) const { return (now.done & bit(root_of(steps_, value))) != 0; }

  bool is_awaited(const state& now, std::size_t value) const {
    return steps_[value].is_output && (now.copied_out & bit(value)) == 0;
  }

  place place_of(const state& now, std::size_t value) const {
    const bool is_in_root = is(value, kind::view) && now.places[value].memory == 0;
    return is_in_root ? moved(now.places[steps_[value].a], steps_[value].first) : now.places[value];
  }

  /// Calls `visit(value, rows)` on all that the calls yet to run, and the caller, need of the values that exist.
  template <class Visit>
  void for_each_need(const state& now, Visit visit) const {
    const auto need = [&](std::size_t value, set spared) {
      if (steps_[value].rows > 0 && exists(now, value)) visit(value, rows_from(0, steps_[value].rows) & ~spared);
    };
    for (std::size_t at = 0; at < steps_.size(); ++at) {
      const step& each = steps_[at];
      if (is_awaited(now, at)) need(at, 0);
      if ((now.done & bit(at)) != 0) continue;
      if (each.what != kind::store)
        need(each.a, each.what == kind::scatter ? rows_from(each.first, steps_[each.b].rows) : 0);
      need(each.b, 0);
    }
  }

  bool is_callers(place at) const {
    const std::size_t owner = at.memory - 1U;
    return owner < steps_.size() && is(owner, kind::input) && !steps_[owner].is_donated;
  }

  /// The caller's memory only until its store, which then replaces all of it.
  bool may_write(const state& before, place at) const {
    for (std::size_t each = 0; each < steps_.size(); ++each) {
      if (is(each, kind::store) && own_memory(steps_[each].a).memory == at.memory)
        return (before.done & bit(each)) == 0;
    }
    return !is_callers(at) && (at.memory <= most_steps || has_more_choices_);
  }

  void search(const state& now, unsigned copied) {
    if (copied >= best_ || !is_cheapest_way_to(now, copied)) return;
    if (now.done == bit(steps_.size()) - 1) return finish(now, copied);
    for (std::size_t call = 0; call < steps_.size(); ++call) {
      if ((now.done & bit(call)) == 0 && exists(now, steps_[call].a)) run(now, call, copied);
    }
  }

  bool is_cheapest_way_to(const state& now, unsigned copied) {
    std::string key(2 * steps_.size(), '\0');
    for_each_need(now, [&](std::size_t value, set) {
      key[2 * value] = static_cast<char>(place_of(now, value).memory);
      key[2 * value + 1] = static_cast<char>(place_of(now, value).first);
    });
    unsigned& least = seen_.try_emplace(key + std::to_string(now.done) + ' ' + std::to_string(now.copied_out), UINT_MAX)
                          .first->second;
    return copied < std::exchange(least, std::min(least, copied));
  }

  void run(const state& now, std::size_t call, unsigned copied) {
    const step& own = steps_[call];
    const bool stores = own.what == kind::scatter || own.what == kind::store;
    const place base = own.what == kind::store ? own_memory(own.a) : place_of(now, own.a);
    const place target = moved(base, own.first);
    state next = now;
    next.done |= bit(call);
    next.places[call] = base;
    if (!exists(now, own.b)) {
      const step& source = steps_[own.b];
      if (!stores || !is_made_only_for(own.b, call) || !exists(now, source.a) || !exists(now, source.b)) return;
      next.done |= bit(own.b);
      return write(now, next, {target, source.rows, {source.a, source.b}, true}, copied);
    }

    if (own.what == kind::clone || (stores && place_of(now, own.b) == target)) {
      search(next, copied);
    } else if (stores) {
      write(now, next, {target, steps_[own.b].rows, {own.b}, false}, copied + steps_[own.b].rows);
    } else if (own.what != kind::sum) {
      write(now, next, {base, own.rows, {own.b}, own.what == kind::add}, copied);
    }
    if (own.what == kind::store) return;
    for (const place out : outs_of(now, call)) {
      next.places[call] = out;
      write(now, next, {out, own.rows, {own.a, own.b}, true}, copied);
    }
    // A scatter's copy keeps the offset of its base.
    next.places[call] = moved(own_memory(call), own.what == kind::scatter ? base.first : 0);
    search(next, copied + (own.what == kind::add ? 0 : own.rows));
  }

  /// Besides `a`, an `add` can write `b`, or the input that its result is to be stored in.
  std::vector<place> outs_of(const state& now, std::size_t call) const {
    std::vector<place> outs;
    if (!is(call, kind::add)) return outs;
    if (steps_[steps_[call].b].rows > 0) outs.push_back(place_of(now, steps_[call].b));
    for (const step& each : steps_) {
      if (each.what == kind::store && each.b == call) outs.push_back(own_memory(each.a));
    }
    return outs;
  }

  bool is_made_only_for(std::size_t source, std::size_t store) const {
    const auto uses = [&](const step& each) {
      return each.a == source || (each.b == source && &each != &steps_[store]);
    };
    return is(source, kind::add) && !steps_[source].is_output && std::ranges::none_of(steps_, uses);
  }

  struct writing {
    place at;
    unsigned rows = 0;
    std::array<std::size_t, 2> operands{};  ///< that it reads while it writes
    bool is_elementwise = false;
  };

  void write(const state& before, const state& next, const writing& made, unsigned copied) {
    if (!may_write(before, made.at)) return;
    const auto is_hit = [&](std::size_t value, set rows) {
      const place at = place_of(next, value);
      return at.memory == made.at.memory && ((rows << at.first) & rows_from(made.at.first, made.rows)) != 0;
    };
    std::size_t hit = 0;
    for_each_need(next, [&](std::size_t value, set rows) {
      if (exists(before, value) && is_hit(value, rows)) hit = value;
    });
    if (hit != 0) {
      if (is_awaited(next, hit)) {
        state with_copy = next;
        with_copy.copied_out |= bit(hit);
        write(before, with_copy, made, copied + steps_[hit].rows);
      }
      for (const std::size_t saved : std::set{hit, root_of(steps_, hit)}) {
        if (place_of(next, saved).memory == copy_of(saved).memory) continue;
        state with_copy = next;
        with_copy.places[saved] = copy_of(saved);
        write(before, with_copy, made, copied + steps_[saved].rows);
        // The views of a saved tensor that the write spares can also stay where they are.
        const auto places = with_copy.places;
        for_each_need(next, [&](std::size_t value, set rows) {
          if (value != saved && root_of(steps_, value) == saved && !is_hit(value, rows))
            with_copy.places[value] = place_of(next, value);
        });
        if (with_copy.places != places) write(before, with_copy, made, copied + steps_[saved].rows);
      }
      return;
    }
    for (const std::size_t operand : made.operands) {
      const bool is_in_step = made.is_elementwise && place_of(next, operand) == made.at;
      if (!is_in_step && is_hit(operand, rows_from(0, steps_[operand].rows))) copied += steps_[operand].rows;
    }
    search(next, copied);
  }

  unsigned typed_offset(std::size_t value) const {
    if (is(value, kind::view)) return typed_offset(steps_[value].a) + steps_[value].first;
    return is(value, kind::scatter) ? typed_offset(steps_[value].a) : 0;
  }

  /// Each output lies in memory of its own, and at the offset that its type gives, or else it is copied.
  void finish(const state& now, unsigned copied) {
    std::vector<std::size_t> outputs;
    for (std::size_t value = 0; value < steps_.size(); ++value) {
      if (is_awaited(now, value) && steps_[value].rows > 0) outputs.push_back(value);
    }
    std::ranges::sort(outputs, std::greater<>(), [&](std::size_t value) { return steps_[value].rows; });
    std::set<std::uint8_t> taken;
    for (const std::size_t value : outputs) {
      const place at = place_of(now, value);
      const bool may_stay = !is_callers(at) && (at.first == typed_offset(value) || at == copy_of(value));
      if (!may_stay || !taken.insert(at.memory).second) copied += steps_[value].rows;
    }
    best_ = std::min(best_, copied);
  }

  const small_program& steps_;
  bool has_more_choices_;
  std::unordered_map<std::string, unsigned> seen_;
  unsigned best_ = UINT_MAX;
};

}  // namespace hoplite_test::exhaustive
