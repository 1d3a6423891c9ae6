// Many pending reads of one allocation, indexed by where they lie, so that a write meets only those near it.
#pragma once

#include <bit>
#include <map>

#include <hoplite/passes/reinplace/detail/facts.hpp>

namespace hoplite::detail::reinplacing {

/// Reads of one region share a bucket. Buckets are ordered by the size class of their byte range, then by its start.
class read_index {
 public:
  explicit read_index(const search_limits& limits) : limits_(limits) {}

  void add(read_id read, const region& where) {
    const key at = key_of(where);
    auto [first, last] = buckets_.equal_range(at);
    for (std::size_t looked = 0; first != last && looked < limits_.buckets_compared; ++first, ++looked) {
      if (first->second.where.type == where.type && first->second.where.shift == where.shift) {
        return first->second.reads.push_back(read);
      }
    }
    buckets_.insert(last, {at, {where, {read}}});
    classes_ |= std::uint64_t{1} << at.first;
  }

  /// Calls `visit(read)` on pending reads that may overlap `written`, latest first in each bucket, until it returns
  /// false. Past a budget of exact tests, reads nearby count as overlapping.
  template <class IsDone, class Visit>
  bool for_each(const region& written, IsDone is_done, Visit visit) {
    const std::optional<interval> range = range_of(written);
    std::size_t tests = 0;
    for (std::uint64_t left = classes_; left != 0; left &= left - 1) {
      const int size_class = std::countr_zero(left);
      const bool is_bounded = range && size_class != unbounded;
      auto bucket =
          buckets_.lower_bound({size_class, is_bounded ? range->low - (std::int64_t{1} << size_class) : INT64_MIN});
      while (bucket != buckets_.end() && bucket->first.first == size_class &&
             (!is_bounded || bucket->first.second <= range->high)) {
        auto& reads = bucket->second.reads;
        while (!reads.empty() && is_done(reads.back())) reads.pop_back();
        if (!reads.empty() && (++tests > limits_.overlap_tests || bucket->second.where.may_overlap(written))) {
          for (std::size_t i = reads.size(); i-- > 0;) {
            if (is_done(reads[i])) {
              reads.erase(reads.begin() + static_cast<std::ptrdiff_t>(i));
            } else if (!visit(reads[i])) {
              return false;
            }
          }
        }
        bucket = reads.empty() ? buckets_.erase(bucket) : std::next(bucket);
      }
    }
    return true;
  }

  bool empty() const { return buckets_.empty(); }

 private:
  using key = std::pair<int, std::int64_t>;
  struct bucket_type {
    region where;
    small_vector<read_id, 2> reads;
  };

  static constexpr int unbounded = 63;

  static std::optional<interval> range_of(const region& of) {
    constexpr std::int64_t limit = std::int64_t{1} << 55;
    if (of.type == nullptr || !of.shift.is_constant() || std::abs(of.shift.constant()) > limit) return std::nullopt;
    const std::optional<interval> hull = byte_hull(*of.type);
    if (!hull || hull->high < hull->low || hull->low < -limit || hull->high > limit) return std::nullopt;
    const std::int64_t bytes = of.shift.constant() * element_size(of.type->dtype);
    return interval{hull->low + bytes, hull->high + bytes};
  }

  static key key_of(const region& of) {
    const std::optional<interval> range = range_of(of);
    if (!range) return {unbounded, 0};
    return {static_cast<int>(std::bit_width(static_cast<std::uint64_t>(range->high - range->low))), range->low};
  }

  const search_limits& limits_;
  std::multimap<key, bucket_type> buckets_;
  std::uint64_t classes_ = 0;
};

}  // namespace hoplite::detail::reinplacing
