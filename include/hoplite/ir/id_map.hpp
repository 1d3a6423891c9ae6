// Numbers the handles of an IR that has no dense ids of its own.
#pragma once

#include <unordered_map>
#include <vector>

#include <hoplite/support/ids.hpp>

namespace hoplite {

/// Gives each handle, such as a pointer or a name, the next id when it is first seen.
template <class Handle, class Id = node_id>
class id_map {
 public:
  Id operator()(const Handle& handle) {
    const auto [entry, is_new] = ids_.try_emplace(handle, handles_.size());
    if (is_new) handles_.push_back(handle);
    return entry->second;
  }

  const Handle& operator[](Id id) const { return handles_[id.index]; }

  /// Call this when a handle is freed: its address may come back as another node.
  void forget(Id id) { ids_.erase(handles_[id.index]); }

 private:
  std::unordered_map<Handle, Id> ids_;
  std::vector<Handle> handles_;
};

}  // namespace hoplite
