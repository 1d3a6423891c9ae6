// A near store in front of a far one.
#pragma once

#include <hoplite/cache/store.hpp>

namespace hoplite {

/// Saves go to both. A stack is itself a store, so three levels are two stacks.
template <entry_store Local, entry_store Remote>
class stacked_store {
 public:
  /// `remote_policy`, if given, replaces the caller's policy in the remote store.
  stacked_store(Local local, Remote remote, std::optional<keep> remote_policy = {})
      : local_(std::move(local)), remote_(std::move(remote)), remote_policy_(remote_policy) {}

  /// A remote hit is copied to the local store, beside the entries that it has.
  find_result find(digest key, entry_filter accept) {
    find_result near = local_.find(key, accept);
    if (near.entry) return near;
    find_result far = remote_.find(key, accept);
    detail::caching::append_all(near.warnings, far.warnings);
    if (far.entry) detail::caching::append_all(near.warnings, local_.save(key, *far.entry, keep::all).warnings);
    return {std::move(far.entry), std::move(near.warnings)};
  }

  store_status save(digest key, const cache_entry& entry, keep policy) {
    store_status near = local_.save(key, entry, policy);
    return both(std::move(near), remote_.save(key, entry, remote_policy_.value_or(policy)));
  }

  /// A key that both stores hold counts twice.
  store_usage usage() {
    store_usage total = local_.usage();
    const store_usage far = remote_.usage();
    total.keys += far.keys;
    total.bytes += far.bytes;
    detail::caching::append_all(total.warnings, far.warnings);
    return total;
  }

  store_status clear() { return both(local_.clear(), remote_.clear()); }

  Local& local() { return local_; }
  Remote& remote() { return remote_; }

 private:
  static store_status both(store_status near, const store_status& far) {
    near.ok = near.ok && far.ok;
    detail::caching::append_all(near.warnings, far.warnings);
    return near;
  }

  Local local_;
  Remote remote_;
  std::optional<keep> remote_policy_;
};

}  // namespace hoplite
