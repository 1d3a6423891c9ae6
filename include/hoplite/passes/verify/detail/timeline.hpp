// Finds races: two uses of one element, of which one writes, and neither surely ends before the other starts.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include <hoplite/passes/verify/detail/hazards.hpp>

namespace hoplite::detail::verifying {

/// An asynchronous call's uses last until it is waited for. Streams are ordered by vector clocks.
class timeline {
 public:
  /// Without this, all work is on one stream.
  void begin_on(std::int64_t stream) {
    has_streams_ = true;
    switch_to(stream);
  }

  /// Notes a use. Returns the node whose use it races with, if any.
  node_id use(const tensor& used, bool writes, node_id node) {
    const bool lasts = has_streams_ || call_ != synchronous;
    if (!lasts && !uses_.contains(used.memory.get())) return {};
    history& past = uses_[used.memory.get()];
    past.keeps_address = used.memory;
    std::erase_if(past.uses, [&](const lasting_use& each) { return has_ended(each); });
    used.memory->limits().spend(static_cast<std::int64_t>(past.uses.size()));
    node_id rival;
    for (const lasting_use& each : past.uses) {
      if (rival || !(writes || each.writes) || precedes_now(each)) continue;
      if (shared_elements(tensor{each.where, used.memory}, used, false) != 0) rival = each.node;
    }
    if (lasts) past.uses.push_back({used, writes, node, call_, stream_, clocks_[stream_][stream_]});
    if (writes && call_ != synchronous) ++unawaited_[call_];
    return rival;
  }

  /// The uses up to `leave_call` are those of one asynchronous call.
  void enter_call() {
    call_ = unawaited_.size();
    unawaited_.push_back(0);
  }
  void leave_call() {
    // Nothing can wait for a call that writes nothing.
    if (call_ != synchronous && unawaited_[call_] == 0) unawaited_[call_] = 1;
    call_ = synchronous;
  }

  /// Ends the asynchronous writes to the storage. A call's reads end with the last of its writes.
  void wait_for(const storage& memory) {
    const auto past = uses_.find(&memory);
    if (past == uses_.end()) return;
    const auto is_awaited = [](const lasting_use& each) { return each.writes && each.call != synchronous; };
    for (const lasting_use& each : past->second.uses) {
      if (is_awaited(each)) --unawaited_[each.call];
    }
    std::erase_if(past->second.uses, is_awaited);
  }

  void switch_to(std::int64_t stream) { clocks_[stream_ = stream].try_emplace(stream, 1); }
  void record_event(std::int64_t event, std::int64_t stream) { events_[event] = reading_of(stream); }
  void wait_event(std::int64_t event, std::int64_t stream) { advance(stream, events_[event]); }
  void wait_stream(std::int64_t waiting, std::int64_t awaited) { advance(waiting, reading_of(awaited)); }
  void synchronize() {
    for (auto& entry : clocks_) advance_to(synchronized_, reading_of(entry.first));
  }

 private:
  using clock = std::map<std::int64_t, std::uint64_t>;  ///< by stream: its last tick that is known to be over
  static constexpr std::size_t synchronous = ~std::size_t{0};

  struct lasting_use {
    layout where;
    bool writes = false;
    node_id node;
    std::size_t call = synchronous;
    std::int64_t stream = 0;
    std::uint64_t tick = 0;
  };
  struct history {
    std::weak_ptr<storage> keeps_address;
    std::vector<lasting_use> uses;
  };

  bool has_ended(const lasting_use& past) {
    if (past.call == synchronous) return past.tick <= synchronized_[past.stream];
    return past.call != call_ && unawaited_[past.call] == 0;
  }

  bool precedes_now(const lasting_use& past) {
    return past.call == synchronous ? past.tick <= clocks_[stream_][past.stream] : past.call == call_;
  }

  /// The stream's later work gets a later tick.
  clock reading_of(std::int64_t stream) {
    clock& now = clocks_[stream];
    now.try_emplace(stream, 1);
    clock reading = now;
    ++now[stream];
    return reading;
  }

  void advance(std::int64_t stream, const clock& to) { advance_to(clocks_[stream], to); }
  static void advance_to(clock& own, const clock& other) {
    for (const auto& [stream, tick] : other) own[stream] = std::max(own[stream], tick);
  }

  bool has_streams_ = false;
  std::int64_t stream_ = 0;
  std::size_t call_ = synchronous;
  std::vector<std::size_t> unawaited_;  ///< by asynchronous call: its writes that nothing has waited for
  std::unordered_map<const storage*, history> uses_;
  std::map<std::int64_t, clock> clocks_;
  std::map<std::int64_t, clock> events_;
  clock synchronized_;
};

}  // namespace hoplite::detail::verifying
