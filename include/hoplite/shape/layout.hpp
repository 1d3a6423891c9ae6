// Facts about one strided layout. A bool means "provably".
#pragma once

#include <hoplite/shape/detail/lattice.hpp>
#include <hoplite/shape/type.hpp>

namespace hoplite {

inline sym element_count(const dims& sizes) {
  sym count = 1;
  for (const sym& size : sizes) {
    if (size == 0) return 0;
  }
  for (const sym& size : sizes) count *= size;
  return count;
}

inline sym element_count(const tensor_type& type) { return element_count(type.sizes); }
inline sym byte_count(const tensor_type& type) { return element_count(type) * element_size(type.dtype); }

inline bool is_empty(const tensor_type& type) {
  return std::any_of(type.sizes.begin(), type.sizes.end(), [](const sym& size) { return size == 0; });
}

/// Whether sizes, strides and offset are all constants.
inline bool is_static(const tensor_type& type) {
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (!type.sizes[i].is_constant() || !type.strides[i].is_constant()) return false;
  }
  return type.offset.is_constant();
}

/// Elements from the first to one past the last; 0 for an empty tensor.
inline sym storage_extent(const tensor_type& type) {
  if (is_empty(type)) return 0;
  sym extent = 1;
  for (std::size_t i = 0; i < type.rank(); ++i) extent += (type.sizes[i] - 1) * max(type.strides[i], -type.strides[i]);
  for (const sym& size : type.sizes) extent *= min(max(size, 0), 1);
  return extent;
}

namespace detail {

inline bool is_unit(const sym& size) { return bounds(size).high <= 1; }

inline bool has_elements(const tensor_type& type) {
  return std::all_of(type.sizes.begin(), type.sizes.end(), [](const sym& size) { return provably_less(0, size); });
}

/// The strides of a tensor with no elements mean nothing, so `Max(1, n)` may stand for a size n.
[[gnu::noinline]] inline sym assuming_elements(const sym& stride, const dims& sizes) {
  const auto is_guarded_size = [&](const sym_atom& atom) {
    if (atom.kind != atom_kind::max || atom.arguments.size() != 2 || atom.arguments[0] != 1) return false;
    return std::find(sizes.begin(), sizes.end(), atom.arguments[1]) != sizes.end();
  };
  sym sum = stride.terms().empty() ? stride : stride.constant_term();
  for (const sym_term& term : stride.terms()) {
    sym product = term.coefficient;
    for (const auto& atom : term.factors)
      product *= is_guarded_size(*atom) ? atom->arguments[1] : algebra::from_atom(atom);
    sum += product;
  }
  return sum;
}

/// Whether two strides of a tensor with these sizes lead to the same elements.
inline bool same_step(const sym& a, const sym& b, const dims& sizes) {
  if (provably_equal(a, b)) return true;
  if (a.is_constant() && b.is_constant()) return false;
  return provably_equal(assuming_elements(a, sizes), assuming_elements(b, sizes));
}

}  // namespace detail

inline bool is_contiguous(const tensor_type& type) {
  sym expected = 1;
  for (std::size_t i = type.rank(); i-- > 0;) {
    if (type.sizes[i] == 1) continue;
    if (!detail::is_unit(type.sizes[i]) && !detail::same_step(type.strides[i], expected, type.sizes)) {
      return is_empty(type);
    }
    expected *= type.sizes[i];
  }
  return true;
}

/// Non-overlapping and dense: contiguous in some order of the dimensions.
inline bool is_dense(const tensor_type& type) {
  small_vector<std::size_t, 8> left;
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (type.sizes[i] == 0) return true;
    if (!detail::is_unit(type.sizes[i])) left.push_back(i);
  }
  for (sym expected = 1; !left.empty();) {
    const auto next = std::find_if(left.begin(), left.end(), [&](std::size_t i) {
      return detail::same_step(type.strides[i], expected, type.sizes);
    });
    if (next == left.end()) return false;
    expected *= type.sizes[*next];
    left.erase(next);
  }
  return true;
}

/// Whether two indices name one element.
inline truth self_overlaps(const tensor_type& type) {
  if (is_dense(type)) return truth::no;
  if (is_static(type)) {
    detail::lattice::axes axes;
    for (std::size_t i = 0; i < type.rank(); ++i)
      axes.push_back({type.strides[i].constant(), type.sizes[i].constant() - 1});
    return detail::lattice::repeats_a_point(axes);
  }
  const bool has_elements = detail::has_elements(type);
  small_vector<std::size_t, 8> left;
  for (std::size_t i = 0; i < type.rank(); ++i) {
    if (has_elements && type.strides[i] == 0 && provably_less(1, type.sizes[i])) return truth::yes;
    if (!detail::is_unit(type.sizes[i])) left.push_back(i);
  }
  // Peel off, outermost first, any dimension that steps over all that the others reach.
  const auto stride = [&](std::size_t i) { return detail::assuming_elements(type.strides[i], type.sizes); };
  while (!left.empty()) {
    const auto outer = std::find_if(left.begin(), left.end(), [&](std::size_t candidate) {
      sym reach;
      for (const std::size_t i : left) {
        if (i != candidate) reach += (type.sizes[i] - 1) * max(stride(i), -stride(i));
      }
      return provably_less(reach, stride(candidate));
    });
    if (outer == left.end()) return truth::maybe;
    left.erase(outer);
  }
  return truth::no;
}

inline bool same_sizes(const tensor_type& a, const tensor_type& b) {
  return std::equal(a.sizes.begin(), a.sizes.end(), b.sizes.begin(), b.sizes.end(),
                    [](const sym& x, const sym& y) { return provably_equal(x, y); });
}

/// The same sizes, and the same strides wherever a dimension may be longer than 1.
inline bool same_strides(const tensor_type& a, const tensor_type& b) {
  if (!same_sizes(a, b)) return false;
  for (std::size_t i = 0; i < a.rank(); ++i) {
    if (!detail::same_step(a.strides[i], b.strides[i], a.sizes) && !detail::is_unit(a.sizes[i])) return false;
  }
  return true;
}

inline bool same_layout(const tensor_type& a, const tensor_type& b) {
  return a.dtype == b.dtype && provably_equal(a.offset, b.offset) && same_strides(a, b);
}

}  // namespace hoplite
