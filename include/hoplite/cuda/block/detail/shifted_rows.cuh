// Copies dense rows 16 bytes at a time, however the two sides are aligned: stores are aligned, and loads are shifted.
//
//   source   |..abcdef|ghijklmn|opq.....|     two aligned loads
//   target   |.....abc|defghijk|lmnopq..|     make each slot; the first and the last are stored in pieces
#pragma once

#include <hoplite/cuda/block/detail/staging.cuh>
#include <hoplite/cuda/block/indexing.cuh>

namespace hoplite::gpu::detail {

template <class Index>
struct shifted_rows {
  divider<Index> slots;  // of one row, from the start of the target's sector; even, so that no warp splits a sector
  int64_t bytes;         // of one row; at least 16
  int word_bytes;        // divides every row's address and size
  byte_span source;
};

/// One aligned 16 bytes of a target row. A thread loads several before it stores any.
class row_slot {
 public:
  template <class Index>
  __device__ void load(const shifted_rows<Index>& rows, char* target_row, const char* source_row, Index slot) {
    const int64_t at = int64_t{slot} * widest_access - past_multiple(target_row, sector_bytes);
    first_ = at < 0 ? static_cast<int>(-at) : 0;
    end_ = rows.bytes - at < widest_access ? static_cast<int>(rows.bytes - at) : widest_access;
    if (first_ >= end_) return;
    target_ = target_row + at;
    const char* from = source_row + at;
    shift_ = past_multiple(from, widest_access);
    if (!rows.source.holds(from - shift_, 2 * widest_access))
      return with_word(rows.word_bytes, [&](auto word) { copy_words<decltype(word)>(from); });
    const auto* aligned = reinterpret_cast<const uint4*>(from - shift_);
    if (shift_ + first_ < widest_access) low_ = load_kept(aligned);
    if (shift_ + end_ > widest_access) high_ = load_kept(aligned + 1);
  }

  __device__ void store() const {
    if (first_ >= end_) return;
    const uint4 bytes = shifted();
    if (end_ - first_ == widest_access) {
      *reinterpret_cast<uint4*>(target_) = bytes;
      return;
    }
    store_piece<8>(bytes);
    store_piece<4>(bytes);
    store_piece<2>(bytes);
    store_piece<1>(bytes);
  }

 private:
  /// A partial slot reaches one of its ends, so each bit of its length stands for one aligned piece.
  template <int Bytes>
  __device__ void store_piece(uint4 bytes) const {
    const int length = end_ - first_;
    if ((length & Bytes) == 0) return;
    const int at = first_ == 0 ? length & -(2 * Bytes) : first_ + (length & (Bytes - 1));
    const uint64_t half = at < 8 ? uint64_t{bytes.y} << 32 | bytes.x : uint64_t{bytes.w} << 32 | bytes.z;
    *reinterpret_cast<word_t<Bytes>*>(target_ + at) = static_cast<word_t<Bytes>>(half >> 8 * (at & 7));
  }

  /// For the few slots at either end of the source. It leaves nothing to store.
  template <class Word>
  __device__ void copy_words(const char* from) {
#pragma unroll 1
    for (; first_ < end_; first_ += static_cast<int>(sizeof(Word)))
      *reinterpret_cast<Word*>(target_ + first_) = *reinterpret_cast<const Word*>(from + first_);
  }

  /// By selection, since an index known only at run time would move the words to local memory.
  __device__ uint4 shifted() const {
    uint32_t words[] = {low_.x, low_.y, low_.z, low_.w, high_.x, high_.y, high_.z, high_.w};
#pragma unroll
    for (int i = 0; i < 6; ++i) words[i] = (shift_ & 8) != 0 ? words[i + 2] : words[i];
#pragma unroll
    for (int i = 0; i < 5; ++i) words[i] = (shift_ & 4) != 0 ? words[i + 1] : words[i];
    const auto word = [&](int i) { return __funnelshift_r(words[i], words[i + 1], 8 * static_cast<uint32_t>(shift_)); };
    return {word(0), word(1), word(2), word(3)};
  }

  char* target_ = nullptr;
  int first_ = 0, end_ = 0;  // the bytes that belong to the row
  int shift_ = 0;
  uint4 low_{}, high_{};
};

}  // namespace hoplite::gpu::detail
