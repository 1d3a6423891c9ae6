// What a value is a view of, and whether two values may overlap.
#pragma once

#include <memory>

#include <hoplite/ir/input_facts.hpp>
#include <hoplite/ir/ir_index.hpp>
#include <hoplite/support/linkage.hpp>
#include <hoplite/support/truth.hpp>

namespace hoplite {

namespace detail {
class shared_memory;
}

/// Analyses every body once, in linear time. The index must outlive it.
class aliasing {
 public:
  HOPLITE_DECL explicit aliasing(const ir_index& ir, const input_facts& inputs = {});

  /// The first value in the storage that `value` surely lies in: itself, unless it is a view or a twin's result.
  HOPLITE_DECL node_id base(node_id value) const;

  /// Whether two values of one body share a byte. `no` holds on every run, so treat `maybe` as `yes`.
  ///
  ///     a = x[:, :2];  b = x[:, 2:]    # a and b: no; a and x: yes
  ///     r = cond(p, F, G, x)           # r and x: maybe, if a branch returns its operand
  HOPLITE_DECL truth overlap(node_id a, node_id b) const;

 private:
  friend class lifetimes;
  std::shared_ptr<const detail::shared_memory> memory_;
};

}  // namespace hoplite

#ifndef HOPLITE_SEPARATE_COMPILATION
#include <hoplite/analysis/detail/analysis_impl.hpp>
#endif
