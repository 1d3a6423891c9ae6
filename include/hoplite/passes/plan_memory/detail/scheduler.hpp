// Looks for an order of a body's tasks with a lower peak.
#pragma once

#include <set>

#include <hoplite/passes/detail/flow_network.hpp>
#include <hoplite/passes/plan_memory/detail/boxes.hpp>
#include <hoplite/passes/plan_memory/detail/task_graph.hpp>

namespace hoplite::detail::planning {

class scheduler {
 public:
  using tasks = task_graph::tasks;

  scheduler(const task_graph& g, packing::step_budget& budget)
      : g_(g), count_(g.before.size()), used_(count_), budget_(budget) {
    for (std::size_t b = 0; b < g.buffers.size(); ++b) {
      for (const std::size_t user : g.buffers[b].users) used_[user].push_back(b);
    }
  }

  /// Program order, unless another is better.
  tasks run() {
    tasks written(count_);
    std::iota(written.begin(), written.end(), 0);
    if (g_.buffers.empty()) return written;
    const schedule original = rate(written);
    schedule best = original;
    const auto keep = [&](const schedule& other) {
      if (other.peak < best.peak) best = other;
    };
    keep(rate(least_growth_first(false)));
    keep(rate(least_growth_first(true)));
    keep(rate(on_demand()));
    // A cut that lowers one peak may raise another, which the next cut then lowers.
    constexpr int patience = 16;
    schedule now = best;
    for (int idle = 0; idle < patience && !budget_.is_spent(); ++idle) {
      std::optional<schedule> next = repair(now);
      if (!next) break;
      now = std::move(*next);
      if (now.peak < best.peak) idle = -1;
      keep(now);
    }
    return best.peak.first < original.peak.first ? best.order : written;
  }

 private:
  struct schedule {
    tasks order;
    std::pair<std::int64_t, std::size_t> peak;  ///< the bytes, and how many allocations reach them
    std::size_t worst;                          ///< the task of the first
  };

  schedule rate(tasks order) const {
    tasks place(count_);
    for (std::size_t i = 0; i < count_; ++i) place[order[i]] = i;
    std::vector<std::int64_t> made(count_ + 1);
    std::vector<std::int64_t> freed(count_ + 1);
    for (const task_graph::buffer& each : g_.buffers) {
      std::size_t last = each.outlives_body ? count_ : 0;
      for (const std::size_t user : each.users) last = std::max(last, place[user]);
      made[place[each.maker]] += each.bytes;
      freed[last] += each.bytes;
    }
    schedule rated{std::move(order), {}, 0};
    std::int64_t live = 0;
    for (std::size_t i = 0; i < count_; live -= freed[i++]) {
      live += made[i];
      if (live > rated.peak.first) rated.peak = {live, 0}, rated.worst = rated.order[i];
      if (live == rated.peak.first && made[i] > 0) ++rated.peak.second;
    }
    return rated;
  }

  /// Of the tasks that are ready, runs the one that adds the fewest bytes. With `only_if_none`, those that add any
  /// keep their order.
  tasks least_growth_first(bool only_if_none) const {
    std::vector<std::int64_t> growth(count_);
    tasks blockers(count_);
    tasks users_left;
    std::vector<bool> is_done(count_);
    std::set<std::pair<std::int64_t, std::size_t>> ready;
    const auto key = [&](std::size_t task) {
      return std::pair(only_if_none ? std::min<std::int64_t>(growth[task], 1) : growth[task], task);
    };
    const auto credit_last_user = [&](const task_graph::buffer& of) {
      if (of.outlives_body) return;
      const std::size_t user =
          *std::find_if(of.users.begin(), of.users.end(), [&](std::size_t task) { return !is_done[task]; });
      const bool is_ready = ready.erase(key(user)) > 0;
      growth[user] -= of.bytes;
      if (is_ready) ready.insert(key(user));
    };
    for (const task_graph::buffer& each : g_.buffers) {
      growth[each.maker] += each.bytes;
      if (users_left.emplace_back(each.users.size()) == 1) credit_last_user(each);
    }
    for (std::size_t task = 0; task < count_; ++task) {
      if ((blockers[task] = g_.before[task].size()) == 0) ready.insert(key(task));
    }
    tasks order;
    while (!ready.empty()) {
      const std::size_t task = order.emplace_back(ready.extract(ready.begin()).value().second);
      is_done[task] = true;
      for (const std::size_t b : used_[task]) {
        if (--users_left[b] == 1) credit_last_user(g_.buffers[b]);
      }
      for (const std::size_t next : g_.after[task]) {
        if (--blockers[next] == 0) ready.insert(key(next));
      }
    }
    return order;
  }

  /// Depth first: a task runs only when one that nothing follows needs it.
  tasks on_demand() const {
    tasks order;
    tasks seen(count_);  // how many of each task's predecessors
    std::vector<bool> is_started(count_);
    for (std::size_t sink = 0; sink < count_; ++sink) {
      for (tasks path(g_.after[sink].empty() ? 1 : 0, sink); !path.empty();) {
        const std::size_t task = path.back();
        if (seen[task] == g_.before[task].size()) {
          order.push_back(task);
          path.pop_back();
        } else if (const std::size_t needed = g_.before[task][seen[task]++]; !is_started[needed]) {
          is_started[needed] = true;
          path.push_back(needed);
        }
      }
    }
    return order;
  }

  /// Of all sets of tasks that could run before the worst, a minimum cut finds one that leaves the fewest bytes live.
  /// Nothing if that is as many as now: then no order has a lower peak.
  std::optional<schedule> repair(const schedule& now) {
    const std::size_t early = count_ + g_.buffers.size();
    const std::size_t late = early + 1;
    flow_network cut(late + 1);
    const auto link = [&](std::size_t from, std::size_t to, std::int64_t bytes = packing::most_bytes) {
      cut.link(from, to, bytes);
      budget_.spend(100);
    };
    link(early, now.worst);
    for (const std::size_t next : g_.after[now.worst]) link(next, late);
    for (const std::size_t b : used_[now.worst]) link(count_ + b, late);
    for (std::size_t task = 0; task < count_; ++task) {
      for (const std::size_t needed : g_.before[task]) link(task, needed);
    }
    for (std::size_t b = 0; b < g_.buffers.size(); ++b) {
      link(g_.buffers[b].maker, count_ + b, g_.buffers[b].bytes);
      for (const std::size_t user : g_.buffers[b].users) link(count_ + b, user);
      if (g_.buffers[b].outlives_body) link(count_ + b, late);
    }
    if (cut.saturate(early, late) >= now.peak.first) return std::nullopt;
    const auto split = [&](auto is_early) {
      tasks order;
      for (const int side : {0, 1, 2}) {
        const auto is_on_side = [&](std::size_t task) {
          return side == (task == now.worst ? 1 : is_early(task) ? 0 : 2);
        };
        std::copy_if(now.order.begin(), now.order.end(), std::back_inserter(order), is_on_side);
      }
      return rate(std::move(order));
    };
    schedule fewest = split([&](std::size_t task) { return cut.is_reached_from_source(task); });
    schedule most = split([&](std::size_t task) { return !cut.reaches_sink(task); });
    return std::move(most.peak < fewest.peak ? most : fewest);
  }

  const task_graph& g_;
  std::size_t count_;
  std::vector<tasks> used_;  ///< by task: buffers
  packing::step_budget& budget_;
};

}  // namespace hoplite::detail::planning
