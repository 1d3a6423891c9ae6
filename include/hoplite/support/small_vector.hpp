// A vector that keeps its first few elements inline.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>
#include <span>

namespace hoplite {

template <class T, std::size_t Inline>
using small_vector = boost::container::small_vector<T, Inline>;

/// Boost's iterators don't declare themselves contiguous, so `std::span` needs this hint.
template <class T>
std::span<const T> as_span(const boost::container::small_vector_base<T>& items) {
  return {items.data(), items.size()};
}

}  // namespace hoplite
