// Storages that hold a fingerprint in place of each number, and strided tensors on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string_view>
#include <vector>

#include <hoplite/shape/device.hpp>
#include <hoplite/shape/dtype.hpp>
#include <hoplite/support/ids.hpp>
#include <hoplite/support/small_vector.hpp>

namespace hoplite::detail::verifying {

using fingerprint = std::uint64_t;
inline constexpr fingerprint undefined = 0;

template <class Word>
constexpr fingerprint mix(fingerprint seed, Word word) {
  fingerprint x = seed * 0x9e3779b97f4a7c15U + static_cast<fingerprint>(word) + 0x632be59bd9b4e019U;
  x = (x ^ (x >> 32U)) * 0xd6e8feb86659fd93U;
  x = (x ^ (x >> 29U)) * 0xbf58476d1ce4e5b9U;
  return x ^ (x >> 32U);
}

constexpr fingerprint mix_text(fingerprint seed, std::string_view text) {
  for (const char letter : text) seed = mix(seed, static_cast<unsigned char>(letter));
  return mix(seed, text.size());
}

/// The fingerprint of a number's bytes from `byte` on. Pieces of pieces agree, however a number is cut.
constexpr fingerprint piece(fingerprint whole, std::int64_t byte) {
  return whole == undefined ? undefined : whole + static_cast<fingerprint>(byte) * 0xa0761d6478bd642fU;
}

/// What is left to spend. Once it is exhausted, tensors read as empty, and the run is abandoned.
struct budget {
  std::int64_t work = 0;
  std::int64_t cells = 0;
  bool exhausted = false;

  bool spend(std::int64_t steps) {
    exhausted = exhausted || steps > work;
    if (!exhausted) work -= steps;
    return !exhausted;
  }
};

/// One cell stands for `grain` bytes. A view with smaller elements splits the cells.
class storage {
 public:
  storage(budget& limits, std::int64_t count, std::int64_t grain) : limits_(&limits), grain_(grain) { resize(count); }
  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  ~storage() { limits_->cells += size(); }

  budget& limits() const { return *limits_; }
  std::int64_t grain() const { return grain_; }
  std::int64_t size() const { return static_cast<std::int64_t>(cells_.size()); }
  std::int64_t bytes() const { return size() * grain_; }
  fingerprint* cells() { return cells_.data(); }
  const fingerprint* cells() const { return cells_.data(); }
  fingerprint at_byte(std::int64_t byte) const { return piece(cells()[byte / grain_], byte % grain_); }

  /// The number that spans `width` bytes, at least one cell, from `byte` on.
  fingerprint joined(std::int64_t byte, std::int64_t width) const {
    const fingerprint first = at_byte(byte);
    bool whole = true;
    for (std::int64_t i = grain_; i < width; i += grain_) whole = whole && at_byte(byte + i) == piece(first, i);
    if (whole) return first;
    fingerprint mixed = 0;
    for (std::int64_t i = 0; i < width; ++i) mixed = mix(mixed, at_byte(byte + i));
    return mixed;
  }

  bool refine(std::int64_t grain) {
    if (grain >= grain_) return true;
    const std::int64_t parts = grain_ / grain;
    if (!resize(size() * parts)) return false;
    for (std::int64_t i = size(); i-- > 0;) cells()[i] = piece(cells()[i / parts], i % parts * grain);
    grain_ = grain;
    return true;
  }

  bool grow_to(std::int64_t wanted) { return wanted <= bytes() || resize((wanted + grain_ - 1) / grain_); }

  void fill(fingerprint seed) {
    for (std::int64_t i = 0; i < size(); ++i) cells()[i] = mix(seed, i);
  }

  node_id last_writer;
  bool has_guessed_strides = false;  ///< a real kernel may have laid it out otherwise

 private:
  bool resize(std::int64_t count) {
    limits_->exhausted = limits_->exhausted || count > limits_->cells;
    if (!limits_->spend(count)) return false;
    limits_->cells -= count - size();
    cells_.resize(static_cast<std::size_t>(count));
    return true;
  }

  budget* limits_;
  std::int64_t grain_;
  std::vector<fingerprint> cells_;
};

using storage_ptr = std::shared_ptr<storage>;
using integers = small_vector<std::int64_t, 4>;

struct layout {
  /// Counts and positions saturate here, far above any budget and far below overflow.
  static constexpr double limit = 0x1p52;

  hoplite::dtype dtype = dtype::f32;
  hoplite::device device{};
  integers sizes{};
  integers strides{};
  std::int64_t offset = 0;

  std::int64_t width() const { return element_size(dtype); }
  std::int64_t count() const {
    double product = 1;
    for (const std::int64_t size : sizes) product = std::min(product * static_cast<double>(size), limit);
    return static_cast<std::int64_t>(product);
  }
  /// The lowest position of an element, and one past the highest. Both are 0 if there is no element.
  std::int64_t begin() const { return count() == 0 ? 0 : reach(false); }
  std::int64_t end() const { return count() == 0 ? 0 : reach(true) + 1; }

  void make_contiguous() {
    strides.assign(sizes.size(), 1);
    for (std::size_t i = sizes.size(); i > 1; --i) {
      const double step = static_cast<double>(strides[i - 1]) * std::max(static_cast<double>(sizes[i - 1]), 1.0);
      strides[i - 2] = static_cast<std::int64_t>(std::min(step, limit));
    }
    offset = 0;
  }

  /// With the dimensions in the same order, and no gaps or repeats.
  layout made_dense() const {
    small_vector<std::size_t, 4> inner_first;
    for (std::size_t i = sizes.size(); i-- > 0;) inner_first.push_back(i);
    std::sort(inner_first.begin(), inner_first.end(),
              [&](std::size_t a, std::size_t b) { return strides[a] != strides[b] ? strides[a] < strides[b] : a > b; });
    layout dense = *this;
    dense.offset = 0;
    std::int64_t step = 1;
    for (const std::size_t i : inner_first) {
      dense.strides[i] = step;
      step *= count() == 0 ? 1 : sizes[i];
    }
    return dense;
  }

  bool is_contiguous() const { return same_strides(made_contiguous()); }
  bool is_exactly_contiguous() const { return strides == made_contiguous().strides; }

  /// Strides mean nothing in a dimension of one element, or in a tensor of none.
  bool same_strides(const layout& other) const {
    if (sizes != other.sizes) return false;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] > 1 && strides[i] != other.strides[i]) return count() == 0;
    }
    return true;
  }
  bool same_place(const layout& other) const {
    return dtype == other.dtype && same_strides(other) && (offset == other.offset || count() == 0);
  }

 private:
  layout made_contiguous() const {
    layout other = *this;
    other.make_contiguous();
    return other;
  }

  std::int64_t reach(bool upward) const {
    auto position = static_cast<double>(offset);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if ((strides[i] > 0) == upward) position += static_cast<double>(sizes[i] - 1) * static_cast<double>(strides[i]);
    }
    return static_cast<std::int64_t>(std::clamp(position, -limit, limit));
  }
};

/// Calls `visit(index, position)` for each element, in row-major order.
template <class Visit>
void walk(const layout& shape, budget& limits, Visit&& visit) {
  const std::int64_t count = shape.count();
  if (count == 0 || !limits.spend(count)) return;
  std::size_t outer = shape.sizes.size();
  std::int64_t run = 1;
  std::int64_t step = 0;
  for (; outer > 0; --outer) {
    if (run == 1) step = shape.strides[outer - 1];
    if (shape.sizes[outer - 1] > 1 && shape.strides[outer - 1] != step * run) break;
    run *= shape.sizes[outer - 1];
  }
  integers counters(outer, 0);
  std::int64_t start = shape.offset;
  for (std::int64_t index = 0; index < count; index += run) {
    for (std::int64_t i = 0; i < run; ++i) visit(index + i, start + i * step);
    for (std::size_t d = outer; d-- > 0;) {
      if (++counters[d] < shape.sizes[d]) {
        start += shape.strides[d];
        break;
      }
      start -= (shape.sizes[d] - 1) * shape.strides[d];
      counters[d] = 0;
    }
  }
}

struct tensor : layout {
  storage_ptr memory{};
  /// Nonzero for a view that shows other values than its storage holds.
  fingerprint twist = 0;

  bool in_bounds() const { return begin() >= 0 && end() * width() <= memory->bytes(); }

  /// Calls `visit(index, fingerprint)` for each element.
  template <class Visit>
  void read(Visit&& visit) const {
    const std::int64_t bytes = width();
    if (!memory->refine(bytes)) return;
    const fingerprint* cells = memory->cells();
    const bool whole = memory->grain() == bytes;
    if (!whole) memory->limits().spend(count() * bytes);
    walk(*this, memory->limits(), [&](std::int64_t index, std::int64_t at) {
      visit(index, (whole ? cells[at] : memory->joined(at * bytes, bytes)) ^ twist);
    });
  }

  fingerprint shape_digest() const {
    fingerprint digest = mix(sizes.size(), dtype);
    for (const std::int64_t size : sizes) digest = mix(digest, size);
    return digest;
  }

  /// Covers dtype, sizes and contents, and not where they lie.
  fingerprint digest() const {
    fingerprint sum = 0;
    read([&](std::int64_t index, fingerprint element) { sum += mix(element, index); });
    return mix(shape_digest(), sum);
  }

  /// The elements in row-major order, cut as finely as they are stored.
  storage_ptr gather() const {
    const std::int64_t grain = twist != 0 ? width() : std::min(width(), memory->grain());
    const std::int64_t parts = width() / grain;
    auto staged = std::make_shared<storage>(memory->limits(), count() * parts, grain);
    fingerprint* to = staged->cells();
    if (parts == 1) {
      read([&](std::int64_t index, fingerprint element) { to[index] = element; });
    } else {
      walk(*this, memory->limits(), [&](std::int64_t index, std::int64_t at) {
        std::copy_n(memory->cells() + at * parts, parts, to + index * parts);
      });
    }
    return staged;
  }

  /// The inverse of `gather`.
  void scatter(const storage& staged) const {
    const std::int64_t bytes = width();
    if (!memory->refine(staged.grain())) return;
    const std::int64_t grain = memory->grain();
    fingerprint* to = memory->cells();
    if (grain == bytes) {
      const fingerprint* from = staged.cells();
      walk(*this, memory->limits(), [&](std::int64_t index, std::int64_t at) { to[at] = from[index] ^ twist; });
      return;
    }
    memory->limits().spend(count() * bytes);
    walk(*this, memory->limits(), [&](std::int64_t index, std::int64_t at) {
      for (std::int64_t i = 0; i < bytes; i += grain) {
        to[(at * bytes + i) / grain] =
            twist != 0 ? piece(staged.joined(index * bytes, bytes) ^ twist, i) : staged.at_byte(index * bytes + i);
      }
    });
  }

  /// Repeats the elements to fill `wanted`, as broadcasting does, or returns false.
  bool broadcast(const integers& wanted) {
    if (sizes == wanted) return true;
    if (sizes.size() > wanted.size()) return false;
    integers steps(wanted.size(), 0);
    const std::size_t lead = wanted.size() - sizes.size();
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i] != 1 && sizes[i] != wanted[lead + i]) return false;
      if (sizes[i] != 1) steps[lead + i] = strides[i];
    }
    sizes = wanted;
    strides = steps;
    return true;
  }
};

/// With undefined contents.
inline tensor allocate(const layout& shape, budget& limits) {
  return {shape, std::make_shared<storage>(limits, shape.end(), shape.width())};
}

/// The same layout on a copy of the storage's first `bytes`, gaps included.
inline tensor duplicate(const tensor& source, std::int64_t bytes) {
  const storage& from = *source.memory;
  tensor copy = source;
  copy.memory = std::make_shared<storage>(from.limits(), (bytes + from.grain() - 1) / from.grain(), from.grain());
  copy.memory->has_guessed_strides = from.has_guessed_strides;
  std::copy_n(from.cells(), std::min(copy.memory->size(), from.size()), copy.memory->cells());
  return copy;
}

}  // namespace hoplite::detail::verifying
