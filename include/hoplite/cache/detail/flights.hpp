// Lets the threads that ask for one key take turns, so that one compiles and the others hit.
#pragma once

#include <hoplite/cache/entry.hpp>
#include <mutex>

namespace hoplite::detail::caching {

class flights {
  struct flight {
    /// Recursive, so that a backend that asks for its own key again doesn't deadlock.
    std::recursive_mutex turn;
    std::vector<cache_entry> compiled;
    std::size_t passengers = 0;
  };

 public:
  /// Holds the key while it lives.
  class turn {
   public:
    turn(flights& owner, digest key) : owner_(owner), key_(key), flight_(owner.board(key)) { flight_.turn.lock(); }
    turn(const turn&) = delete;
    turn& operator=(const turn&) = delete;
    ~turn() {
      flight_.turn.unlock();
      const std::lock_guard lock(owner_.mutex_);
      if (--flight_.passengers == 0) owner_.by_key_.erase(key_);
    }

    /// What earlier turns compiled while this thread waited. It serves even if the store refused it.
    std::vector<cache_entry>& compiled() const { return flight_.compiled; }

   private:
    flights& owner_;
    digest key_;
    flight& flight_;
  };

 private:
  flight& board(digest key) {
    const std::lock_guard lock(mutex_);
    flight& boarded = by_key_[key];
    ++boarded.passengers;
    return boarded;
  }

  std::mutex mutex_;
  std::map<digest, flight> by_key_;
};

}  // namespace hoplite::detail::caching
