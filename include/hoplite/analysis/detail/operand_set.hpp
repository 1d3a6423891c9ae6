// A set of one call's operands, of which there are mostly few, but may be thousands.
#pragma once

#include <algorithm>
#include <set>

#include <hoplite/ops/argument.hpp>
#include <hoplite/support/small_vector.hpp>

namespace hoplite::detail {

/// It lists them in the order in which they came.
class operand_set {
 public:
  bool empty() const { return listed_.empty(); }
  std::size_t size() const { return listed_.size(); }
  const argument* const* begin() const { return listed_.begin(); }
  const argument* const* end() const { return listed_.end(); }

  bool contains(const argument* operand) const {
    return sorted_.empty() ? std::find(begin(), end(), operand) != end() : sorted_.contains(operand);
  }

  void add(const argument* operand) {
    if (contains(operand)) return;
    listed_.push_back(operand);
    if (size() > most_scanned) sorted_.insert(begin() + sorted_.size(), end());
  }

 private:
  static constexpr std::size_t most_scanned = 16;

  small_vector<const argument*, 4> listed_;
  std::set<const argument*> sorted_;
};

}  // namespace hoplite::detail
