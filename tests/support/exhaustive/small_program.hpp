// Small pure programs on whole rows of matrices, in a form that needs none of hoplite to be understood.
#pragma once

#include <cstdint>
#include <vector>

#include "support/random/dice.hpp"

namespace hoplite_test::exhaustive {

enum class kind : std::uint8_t {
  input,
  view,     ///< `rows` rows of `a`, from `first` on; `a` is no view
  sum,      ///< a number that depends on all of `a`
  add,      ///< `a + b`
  clone,    ///< of `a`
  put,      ///< `a`, with `b` in a row that only the run knows
  scatter,  ///< `a`, with `b` in the rows from `first` on
  store     ///< writes `b` to the input `a`
};

/// Values are named by their steps' positions. The first is a number that the caller gives.
struct step {
  kind what = kind::input;
  std::size_t a = 0;
  std::size_t b = 0;
  unsigned rows = 0;  ///< of its value; 0 for a number
  unsigned first = 0;
  bool is_donated = false;
  bool is_output = false;
};

using small_program = std::vector<step>;

inline std::size_t root_of(const small_program& steps, std::size_t value) {
  return steps[value].what == kind::view ? steps[value].a : value;
}

/// One or two inputs, and 3 to 8 calls that go on using old versions. Each result is used, stored, summed or returned.
class program_writer {
 public:
  explicit program_writer(std::uint64_t seed) : dice_(seed) {}

  small_program run() {
    add({});
    for (std::int64_t left = dice_.between(1, 2); left > 0; --left)
      add({.rows = 2U << dice_.below(3), .is_donated = dice_.one_in(2)});
    for (std::int64_t left = dice_.between(3, 8); left > 0; --left) add_call();
    finish();
    return steps_;
  }

 private:
  std::size_t add(const step& made) {
    if (made.what != kind::input) is_used_[made.a] = is_used_[made.b] = true;
    is_used_.push_back(false);
    steps_.push_back(made);
    return steps_.size() - 1;
  }

  unsigned below(unsigned count) { return static_cast<unsigned>(dice_.below(count)); }

  /// Any version with so many rows; half the time, the latest. 0 if there is none.
  std::size_t version(unsigned least_rows) {
    std::vector<std::size_t> all;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].rows >= least_rows && steps_[i].what != kind::view) all.push_back(i);
    }
    return all.empty() ? 0 : dice_.one_in(2) ? all.back() : dice_.among(all);
  }

  std::size_t view(std::size_t of, unsigned first, unsigned rows) {
    return rows == steps_[of].rows ? of : add({kind::view, of, 0, rows, first});
  }

  std::size_t part(std::size_t of, unsigned rows) { return view(of, below(steps_[of].rows - rows + 1), rows); }

  std::size_t tensor() {
    const std::size_t of = version(1);
    return dice_.one_in(3) ? part(of, 1 + below(steps_[of].rows)) : of;
  }

  std::size_t number() {
    std::vector<std::size_t> all;
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      if (steps_[i].rows == 0) all.push_back(i);
    }
    return dice_.one_in(2) ? all.back() : dice_.among(all);
  }

  std::size_t update(kind what, std::size_t base) {
    const unsigned rows = steps_[base].rows;
    const unsigned other_rows = what == kind::add ? rows : 1;
    const bool takes_tensor = dice_.one_in(what == kind::add ? 2 : 4);
    return add({what, base, takes_tensor ? part(version(other_rows), other_rows) : number(), rows});
  }

  /// Its source is an update of the rows that it replaces, or of any others, or is just those.
  void add_scatter() {
    const std::size_t base = version(2);
    const unsigned rows = 1 + below(steps_[base].rows - 1);
    const unsigned first = below(steps_[base].rows - rows + 1);
    const bool is_own_part = dice_.one_in(2);
    std::size_t source = is_own_part ? view(base, first, rows) : part(version(rows), rows);
    if (is_own_part || dice_.one_in(2)) source = update(dice_.one_in(2) ? kind::add : kind::put, source);
    add({kind::scatter, base, source, steps_[base].rows, first});
  }

  void add_call() {
    const std::size_t choice = dice_.below(10);
    if (choice < 3) return add_scatter();
    const std::size_t operand = tensor();
    if (choice < 6) return void(update(kind::put, operand));
    if (choice < 8) return void(add({kind::sum, operand}));
    choice < 9 ? update(kind::add, operand) : add({kind::clone, operand, 0, steps_[operand].rows});
  }

  bool is_callers(std::size_t value) const { return steps_[value].what == kind::input && !steps_[value].is_donated; }

  /// Outputs lie apart from each other and from the caller's inputs, so there is no aliasing to keep.
  void finish() {
    std::vector<step> stores;
    for (std::size_t value = steps_.size(); value-- > 0;) {
      if (is_used_[value] || steps_[value].what == kind::input) continue;
      std::size_t home = 1 + dice_.below(2);
      if (!is_callers(home)) home = 1;
      const bool is_free = std::ranges::count(stores, home, &step::a) == 0;
      if (is_callers(home) && is_free && steps_[home].rows == steps_[value].rows && !dice_.one_in(4)) {
        stores.push_back({kind::store, home, value});
      } else {
        const std::size_t output = steps_[value].rows == 0 || dice_.one_in(2) ? value : add({kind::sum, value});
        steps_[output].is_output = true;
      }
    }
    const std::size_t old = version(1);
    if (dice_.one_in(4) && !is_callers(old) && !steps_[old].is_output) {
      const std::size_t output = part(old, 1 + below(steps_[old].rows));
      steps_[output].is_output = true;
    }
    for (const step& store : stores) add(store);
  }

  generating::dice dice_;
  small_program steps_;
  std::vector<bool> is_used_;
};

}  // namespace hoplite_test::exhaustive
