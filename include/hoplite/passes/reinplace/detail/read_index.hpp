// Many pending reads of one allocation, indexed by where they lie, so that a write meets only those near it.
#pragma once

#include <hoplite/passes/reinplace/detail/facts.hpp>
#include <hoplite/shape/detail/region_index.hpp>

namespace hoplite::detail::reinplacing {

/// Reads of one region share a bucket, and so one test of overlap.
class read_index {
 public:
  explicit read_index(const search_limits& limits) : limits_(limits) {}

  void add(read_id read, const region& where) {
    std::vector<bucket>& alike = buckets_.items_at(located(where));
    for (std::size_t i = 0; i < std::min(alike.size(), limits_.buckets_compared); ++i) {
      bucket& known = alike[alike.size() - 1 - i];
      if (known.where.type == where.type && known.where.shift == where.shift) return known.reads.push_back(read);
    }
    alike.push_back({where, {read}});
  }

  /// Calls `visit(read)` on the reads that may overlap `written`, latest first in each bucket, and drops those for
  /// which `leaves(read)`. Returns false as soon as `visit` does, or the steps run out.
  template <class Leaves, class Visit>
  bool all_of(const region& written, step_budget& steps, Leaves leaves, Visit visit) {
    const auto search = [&](bucket& near) {
      auto& reads = near.reads;
      while (!reads.empty() && leaves(reads.back())) reads.pop_back();
      if (reads.empty()) return regions::search_step::drop;
      if (!near.where.may_overlap(written)) return regions::search_step::keep;
      std::size_t next = reads.size();
      std::size_t first_kept = next;
      bool passes = true;
      while (passes && next > 0) {
        const read_id each = reads[--next];
        if (leaves(each)) continue;
        reads[--first_kept] = each;
        passes = visit(each);
      }
      reads.erase(reads.begin() + next, reads.begin() + first_kept);
      return passes ? regions::search_step::keep : regions::search_step::stop;
    };
    return buckets_.for_each_near(
        located(written), [&] { return steps.take(); }, search);
  }

  bool empty() const { return buckets_.empty(); }

 private:
  struct bucket {
    region where;
    small_vector<read_id, 2> reads;
  };

  static regions::located_view located(const region& of) {
    if (of.type == nullptr || of.shift == 0) return {of.type, 0};
    return {of.type, algebra::multiply(of.shift, element_size(of.type->dtype))};
  }

  const search_limits& limits_;
  regions::region_index<bucket> buckets_;
};

}  // namespace hoplite::detail::reinplacing
