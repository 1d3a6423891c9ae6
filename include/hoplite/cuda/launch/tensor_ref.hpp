// Strided tensors in memory that the caller owns. Plain C++: this needs no CUDA.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <hoplite/support/error.hpp>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>

namespace hoplite::gpu {

inline constexpr std::size_t max_rank = 8;

/// Sizes and strides, in elements. A stride may be zero or negative.
class layout {
 public:
  struct dimension {
    std::int64_t size = 1;
    std::int64_t stride = 0;
    friend bool operator==(dimension, dimension) = default;
  };

  /// A scalar.
  layout() = default;
  /// Row-major.
  layout(std::initializer_list<std::int64_t> sizes) : layout(std::span(sizes.begin(), sizes.size())) {}
  explicit layout(std::span<const std::int64_t> sizes) {
    for (const std::int64_t size : sizes) push_back({size, 0});
    std::int64_t stride = 1;
    for (std::size_t d = rank_; d-- > 0;) {
      dimensions_[d].stride = stride;
      stride *= std::max<std::int64_t>(dimensions_[d].size, 1);
    }
  }
  layout(std::initializer_list<std::int64_t> sizes, std::initializer_list<std::int64_t> strides)
      : layout(std::span(sizes.begin(), sizes.size()), std::span(strides.begin(), strides.size())) {}
  layout(std::span<const std::int64_t> sizes, std::span<const std::int64_t> strides) {
    if (sizes.size() != strides.size()) fail("a layout has ", sizes.size(), " sizes but ", strides.size(), " strides");
    for (std::size_t d = 0; d < sizes.size(); ++d) push_back({sizes[d], strides[d]});
  }

  void push_back(dimension next) {
    if (rank_ == max_rank) fail("a tensor on the GPU has at most ", max_rank, " dimensions");
    if (next.size < 0) fail("dimension ", rank_, " has the negative size ", next.size);
    dimensions_[rank_++] = next;
  }

  std::size_t rank() const { return rank_; }
  dimension& operator[](std::size_t d) { return dimensions_[checked(d)]; }
  const dimension& operator[](std::size_t d) const { return dimensions_[checked(d)]; }
  const dimension* begin() const { return dimensions_.data(); }
  const dimension* end() const { return begin() + rank_; }

  std::int64_t count() const {
    std::int64_t product = 1;
    for (const dimension& d : *this) product *= d.size;
    return product;
  }

  /// Dimensions `[first, last)`.
  layout part(std::size_t first, std::size_t last) const {
    layout result;
    for (std::size_t d = first; d < last; ++d) result.push_back((*this)[d]);
    return result;
  }

  bool same_sizes(const layout& other) const {
    return std::equal(begin(), end(), other.begin(), other.end(),
                      [](dimension a, dimension b) { return a.size == b.size; });
  }

  friend bool operator==(const layout& a, const layout& b) {
    return std::equal(a.begin(), a.end(), b.begin(), b.end());
  }

  /// As `[2, 3][3, 1]`.
  friend std::string to_string(const layout& shape) {
    std::string sizes, strides;
    for (const dimension& d : shape) {
      sizes += (sizes.empty() ? "" : ", ") + std::to_string(d.size);
      strides += (strides.empty() ? "" : ", ") + std::to_string(d.stride);
    }
    return "[" + sizes + "][" + strides + "]";
  }

 private:
  std::size_t checked(std::size_t d) const {
    if (d >= rank_) fail("a tensor of rank ", rank_, " has no dimension ", d);
    return d;
  }

  std::size_t rank_ = 0;
  std::array<dimension, max_rank> dimensions_{};
};

/// `T` is `const` for an input, and may be `void` where only the size of an element matters.
template <class T>
struct tensor_ref {
  T* data = nullptr;
  std::int64_t element_bytes = 1;
  layout shape;

  tensor_ref(T* first, const layout& arrangement) requires(!std::is_void_v<T>)
      : data(first), element_bytes(sizeof(T)), shape(arrangement) {}
  tensor_ref(T* first, const layout& arrangement, std::int64_t bytes_per_element) requires std::is_void_v<T>
      : data(first), element_bytes(bytes_per_element), shape(arrangement) {
    if (element_bytes < 1) fail("an element cannot take ", element_bytes, " bytes");
  }
  template <class U>
  requires std::is_convertible_v<U*, T*> tensor_ref(const tensor_ref<U>& other)
      : data(other.data), element_bytes(other.element_bytes), shape(other.shape) {}

  /// Positions `start`, `start + step`, ... of dimension `d`, `count` in all. A negative step runs backwards.
  tensor_ref slice(std::size_t d, std::int64_t start, std::int64_t count, std::int64_t step = 1) const {
    const auto [size, stride] = shape[d];
    // Divides, since the last position may overflow.
    const auto most_steps = [&, last = size - 1] { return step < 0 ? -(start / step) : (last - start) / step; };
    if (count < 0 || (count > 0 && (start < 0 || start >= size || (step != 0 && count - 1 > most_steps())))) {
      fail(count, " positions from ", start, " in steps of ", step, " do not fit dimension ", d, " of ", shape);
    }
    tensor_ref view = *this;
    view.shape[d] = {count, count > 1 ? stride * step : stride};
    if (view.shape.count() == 0) return view;
    using byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    view.data = reinterpret_cast<T*>(reinterpret_cast<byte*>(data) + start * stride * element_bytes);
    return view;
  }

  tensor_ref flip(std::size_t d) const { return slice(d, shape[d].size - 1, shape[d].size, -1); }

  /// Dimension `d` of the result is dimension `order[d]` of this tensor.
  tensor_ref permute(std::span<const std::size_t> order) const {
    constexpr std::array<std::size_t, max_rank> all{0, 1, 2, 3, 4, 5, 6, 7};
    if (!std::is_permutation(order.begin(), order.end(), all.data(), all.data() + shape.rank())) {
      fail("a permutation of ", shape, " must name each dimension once");
    }
    tensor_ref view = *this;
    for (std::size_t d = 0; d < order.size(); ++d) view.shape[d] = shape[order[d]];
    return view;
  }
  tensor_ref permute(std::initializer_list<std::size_t> order) const {
    return permute(std::span(order.begin(), order.size()));
  }

  /// Repeats this tensor to the sizes of `like`, by NumPy's rules.
  tensor_ref broadcast(const layout& like) const {
    if (shape.rank() > like.rank()) fail("cannot broadcast ", shape, " to the sizes of ", like);
    tensor_ref view = *this;
    view.shape = like;
    const std::size_t added = like.rank() - shape.rank();
    for (std::size_t d = 0; d < like.rank(); ++d) {
      const layout::dimension own = d < added ? layout::dimension{} : shape[d - added];
      if (own.size != 1 && own.size != like[d].size) fail("cannot broadcast ", shape, " to the sizes of ", like);
      view.shape[d].stride = own.size == 1 ? 0 : own.stride;
    }
    return view;
  }
};

}  // namespace hoplite::gpu
