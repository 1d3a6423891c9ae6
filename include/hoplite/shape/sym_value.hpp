// How a symbolic integer is stored. Include <hoplite/shape/sym.hpp> to compute with it.
#pragma once

#include <atomic>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <hoplite/shape/interval.hpp>
#include <hoplite/support/error.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace hoplite {

struct sym_term;
namespace detail::algebra {
struct polynomial;
struct access;
}  // namespace detail::algebra

/// An integer that may depend on symbols. One word: the number itself, or a shared immutable polynomial over atoms.
class sym {
 public:
  constexpr sym() = default;
  sym(std::int64_t value) : word_(value) {
    if (!is_plain()) [[unlikely]] {
      word_ = box(value);
    }
  }
  template <std::floating_point Real>
  sym(Real) = delete;

  sym(const sym& other) noexcept : word_(other.word_) {
    if (!is_plain()) [[unlikely]] {
      retain(word_);
    }
  }
// g++ 12 turns the moves of a small_vector's elements into memcpy and memset, and then misjudges their bounds.
#pragma GCC diagnostic push
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wstringop-overread"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif
  sym(sym&& other) noexcept : word_(std::exchange(other.word_, 0)) {}
#pragma GCC diagnostic pop
  sym& operator=(sym other) noexcept {
    std::swap(word_, other.word_);
    return *this;
  }
  ~sym() {
    if (!is_plain()) [[unlikely]] {
      release(word_);
    }
  }

  /// Symbols are the same if their names and ranges are.
  static sym symbol(std::string_view name, interval range = {});
  /// Absorbs all arithmetic, and is provably equal to nothing, not even itself.
  static sym unknown() { return from_word(tag); }

  bool is_constant() const { return is_plain() || is_boxed(); }
  bool is_unknown() const { return word_ >= tag && word_ < tag + special_words; }
  /// Fails unless `is_constant()`.
  std::int64_t constant() const { return is_plain() ? word_ : unbox(); }

  /// The value is `constant_term()` plus the sum of `terms()`, whose order depends on the names of the symbols.
  /// A later release may simplify further, and so give other terms for the same value.
  std::int64_t constant_term() const;
  std::span<const sym_term> terms() const;

  /// Compares forms, so here `unknown() == unknown()`. See `equal` for values.
  friend bool operator==(const sym& a, const sym& b) {
    return a.word_ == b.word_ || (!a.is_plain() && !b.is_plain() && same_form(a, b));
  }

 private:
  friend detail::algebra::access;
  using polynomial = detail::algebra::polynomial;

  // Words that start with the bits 101 hold a pointer; the few huge negative numbers that look so are boxed.
  static constexpr std::int64_t tag = static_cast<std::int64_t>(std::uint64_t{5} << 61U);
  static constexpr std::int64_t special_words = 3;

  static sym from_word(std::int64_t word) {
    sym made;
    made.word_ = word;
    return made;
  }
  static std::int64_t word_of(const polynomial* owned) {
    return tag + static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(owned) >> 3U);
  }
  static const polynomial* pointer_in(std::int64_t word) {
    if (word < tag + special_words) return nullptr;
    return reinterpret_cast<const polynomial*>(static_cast<std::uintptr_t>(word - tag) << 3U);
  }
  bool is_plain() const { return static_cast<std::uint64_t>(word_) >> 61U != 5; }
  const polynomial* shared() const { return is_plain() ? nullptr : pointer_in(word_); }
  bool is_boxed() const;
  std::int64_t unbox() const;
  static std::int64_t box(std::int64_t value);
  static void retain(std::int64_t word) noexcept;
  static void release(std::int64_t word) noexcept;
  static bool same_form(const sym& a, const sym& b);

  std::int64_t word_ = 0;
};

enum class atom_kind : std::uint8_t {
  symbol,
  floor_div,
  mod,
  min,
  max,
  is_zero,         ///< 1 if its argument is 0, else 0
  is_nonzero,      ///< the opposite
  is_nonnegative,  ///< 1 if its argument is at least 0, else 0
  all,
  any,
  function,  ///< opaque: a call, an operator on floats, or a float literal, as `name` spells it
};

/// What a polynomial cannot see into. The arguments of min, max, all and any are sorted.
struct sym_atom {
  atom_kind kind = atom_kind::symbol;
  bool is_real = false;  ///< Holds a float. Such an atom never enters a polynomial beside others.
  std::string name{};
  interval range{};
  std::vector<sym> arguments{};
};

/// A coefficient times a sorted product of atoms. A power repeats its atom.
struct sym_term {
  std::int64_t coefficient = 1;
  std::vector<std::shared_ptr<const sym_atom>> factors;
};

namespace detail::algebra {

struct polynomial {
  mutable std::atomic<std::size_t> owners{1};
  std::int64_t constant = 0;
  std::vector<sym_term> terms;
  interval range;
  std::size_t hash = 0;
  std::uint32_t weight = 0;  ///< Atoms in the whole tree.
  std::uint32_t depth = 0;
};

/// Failures travel as special unknowns, so that proofs and the parser need no exceptions.
enum class fault : std::uint8_t { none, overflow, division_by_zero };

struct access {
  static bool is_plain(const sym& value) { return value.is_plain(); }
  static std::int64_t word(const sym& value) { return value.word_; }
  static const polynomial* shared(const sym& value) { return value.shared(); }
  static sym adopt(const polynomial* owned) { return sym::from_word(sym::word_of(owned)); }
  static sym failed(fault cause) { return sym::from_word(sym::tag + static_cast<std::int64_t>(cause)); }
  static fault fault_of(const sym& value) {
    return value.is_unknown() ? static_cast<fault>(value.word_ - sym::tag) : fault::none;
  }
};

template <class T>
constexpr int three_way(const T& a, const T& b) {
  return a < b ? -1 : b < a ? 1 : 0;
}

inline int order(const sym& a, const sym& b);

inline int order(const sym_atom& a, const sym_atom& b) {
  if (&a == &b) return 0;
  if (const int by_kind = three_way(a.kind, b.kind)) return by_kind;
  if (const int by_name = a.name.compare(b.name)) return by_name;
  if (const int by_count = three_way(a.arguments.size(), b.arguments.size())) return by_count;
  for (std::size_t i = 0; i < a.arguments.size(); ++i) {
    if (const int by_argument = order(a.arguments[i], b.arguments[i])) return by_argument;
  }
  if (const int by_low = three_way(a.range.low, b.range.low)) return by_low;
  if (const int by_high = three_way(a.range.high, b.range.high)) return by_high;
  return three_way(a.is_real, b.is_real);
}

/// Graded lexicographic order, highest degree first, which long division needs. Ignores coefficients.
inline int order(const sym_term& a, const sym_term& b) {
  if (const int by_degree = three_way(b.factors.size(), a.factors.size())) return by_degree;
  for (std::size_t i = 0; i < a.factors.size(); ++i) {
    if (const int by_atom = order(*a.factors[i], *b.factors[i])) return by_atom;
  }
  return 0;
}

inline int order(const sym& a, const sym& b) {
  if (access::word(a) == access::word(b)) return 0;
  if (a.is_unknown() || b.is_unknown()) return three_way(a.is_unknown(), b.is_unknown());
  const auto left = a.terms();
  const auto right = b.terms();
  if (const int by_count = three_way(left.size(), right.size())) return by_count;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (const int by_term = order(left[i], right[i])) return by_term;
    if (const int by_coefficient = three_way(left[i].coefficient, right[i].coefficient)) return by_coefficient;
  }
  return three_way(a.constant_term(), b.constant_term());
}

}  // namespace detail::algebra

inline std::int64_t sym::constant_term() const { return is_plain() ? word_ : shared() ? shared()->constant : 0; }

inline std::span<const sym_term> sym::terms() const {
  const polynomial* form = shared();
  return form ? std::span<const sym_term>(form->terms) : std::span<const sym_term>();
}

inline bool sym::is_boxed() const {
  const polynomial* form = shared();
  return form && form->terms.empty();
}

[[gnu::cold]] inline std::int64_t sym::unbox() const {
  if (!is_boxed()) fail("a symbolic integer was used where a constant is needed");
  return constant_term();
}

[[gnu::cold, gnu::noinline]] inline std::int64_t sym::box(std::int64_t value) {
  auto* boxed = new polynomial;
  boxed->constant = value;
  boxed->range = {value, value};
  boxed->hash = static_cast<std::size_t>(value);
  return word_of(boxed);
}

[[gnu::noinline]] inline void sym::retain(std::int64_t word) noexcept {
  if (const polynomial* form = pointer_in(word)) form->owners.fetch_add(1, std::memory_order_relaxed);
}

[[gnu::noinline]] inline void sym::release(std::int64_t word) noexcept {
  const polynomial* form = pointer_in(word);
  if (form && form->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete form;
}

inline bool sym::same_form(const sym& a, const sym& b) {
  const polynomial* left = a.shared();
  const polynomial* right = b.shared();
  return left && right && left->hash == right->hash && detail::algebra::order(a, b) == 0;
}

/// For hash tables; it depends on the names of symbols.
inline std::size_t hash_value(const sym& value) {
  const auto* form = detail::algebra::access::shared(value);
  return form ? form->hash : static_cast<std::size_t>(detail::algebra::access::word(value));
}

/// Holds every value that `value` can take, and perhaps more.
inline interval bounds(const sym& value) {
  if (detail::algebra::access::is_plain(value)) return {value.constant(), value.constant()};
  const auto* form = detail::algebra::access::shared(value);
  return form ? form->range : interval{};
}

/// The atom that `value` consists of, or null if it is anything else.
inline const sym_atom* as_atom(const sym& value) {
  const auto terms = value.terms();
  const bool lone =
      terms.size() == 1 && terms[0].coefficient == 1 && terms[0].factors.size() == 1 && value.constant_term() == 0;
  return lone ? terms[0].factors[0].get() : nullptr;
}

/// Whether `value` holds a float, about which nothing is ever proved.
inline bool is_real(const sym& value) {
  const sym_atom* atom = as_atom(value);
  return atom && atom->is_real;
}

}  // namespace hoplite
