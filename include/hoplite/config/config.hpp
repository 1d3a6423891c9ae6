// Options that threads share, with patches that only one thread sees.
#pragma once

#include <hoplite/config/options.hpp>
#include <list>
#include <mutex>
#include <thread>

namespace hoplite {

template <option_struct Options>
class config {
  struct override_set {
    std::thread::id thread;
    option_map values;
  };

 public:
  /// Undoes its patch when it goes out of scope. It must not outlive the config.
  class [[nodiscard]] scope {
   public:
    scope(const scope&) = delete;
    scope& operator=(const scope&) = delete;
    ~scope() {
      const std::lock_guard lock(owner_.mutex_);
      owner_.patches_.erase(patch_);
    }

   private:
    friend config;
    scope(config& owner, typename std::list<override_set>::iterator patch) : owner_(owner), patch_(patch) {}

    config& owner_;
    typename std::list<override_set>::iterator patch_;
  };

  config() = default;
  explicit config(Options initial) : shared_(std::move(initial)) {}

  /// A copy of the options as this thread sees them.
  Options current() const {
    const std::lock_guard lock(mutex_);
    Options seen = shared_;
    for (const override_set& each : patches_) {
      if (each.thread == std::this_thread::get_id()) set_options(seen, each.values);
    }
    return seen;
  }

  bool contains(std::string_view name) const { return has_option(Options{}, name); }
  option_value get(std::string_view name) const { return get_option(current(), name); }
  option_map snapshot() const { return all_options(current()); }

  /// Sets an option for all threads. If this thread has patched it, the write goes to that patch and ends with it.
  void set(std::string_view name, const option_value& value) {
    const option_map change = checked({{std::string(name), value}});
    const std::lock_guard lock(mutex_);
    for (auto each = patches_.rbegin(); each != patches_.rend(); ++each) {
      const auto patched = each->values.find(change.begin()->first);
      if (each->thread == std::this_thread::get_id() && patched != each->values.end()) {
        patched->second = value;
        return;
      }
    }
    set_options(shared_, change);
  }

  /// Replaces every shared value, as after `load_options`. Open patches stay on top.
  void reset(Options options = {}) {
    const std::lock_guard lock(mutex_);
    shared_ = std::move(options);
  }

  /// Overrides `values` in this thread while the result lives. On an error nothing changes.
  scope patch(const option_map& values) {
    override_set added{std::this_thread::get_id(), checked(values)};
    const std::lock_guard lock(mutex_);
    return {*this, patches_.insert(patches_.end(), std::move(added))};
  }

  scope patch(std::string_view name, const option_value& value) { return patch({{std::string(name), value}}); }

 private:
  static option_map checked(const option_map& values) {
    Options scratch{};
    set_options(scratch, values);
    option_map by_true_name;
    for (const auto& [name, value] : values) by_true_name[detail::configuring::normalized(name)] = value;
    return by_true_name;
  }

  mutable std::mutex mutex_;
  Options shared_{};
  std::list<override_set> patches_;
};

}  // namespace hoplite
