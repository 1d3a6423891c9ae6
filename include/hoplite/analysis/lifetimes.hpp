// When each buffer is last read or written.
#pragma once

#include <memory>

#include <hoplite/support/ids.hpp>
#include <hoplite/support/linkage.hpp>

namespace hoplite {

class aliasing;

namespace detail {
class last_accesses;
}

/// A value's *buffer* is all the memory that it may lie in, so a read through any view or possible alias counts.
///
///     y = neg(x);  v = t(y)
///     s = sum(v)               # the last access to y's buffer
///     n = size(y, 0)           # reads no contents
class lifetimes {
 public:
  HOPLITE_DECL explicit lifetimes(const aliasing& aliases);

  /// The last node of the value's body that reads or writes its buffer; for an asynchronous call, that is its wait.
  /// No node if there is none, as for an input that is never read.
  HOPLITE_DECL node_id last_access(node_id value) const;

  /// Whether the buffer may be needed when the body has ended: it is an input's, an attribute's or an output's, an
  /// opaque call may have kept it, or a call that uses it is still in flight. If not, it is free after `last_access`.
  HOPLITE_DECL bool outlives_body(node_id value) const;

 private:
  std::shared_ptr<const detail::last_accesses> accesses_;
};

}  // namespace hoplite

// Last, since without HOPLITE_SEPARATE_COMPILATION it ends by defining the members of both classes.
#include <hoplite/analysis/aliasing.hpp>
