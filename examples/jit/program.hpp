// A compiled graph, ready to call.
#pragma once

#include <hoplite/text/module.hpp>

#include "machine.hpp"

namespace jit {

class program {
 public:
  /// `on` must outlive the program. With `replays`, calls go through a CUDA graph where they can.
  program(hoplite::module source, plan steps, device& on, const std::string& code, bool replays)
      : source_(std::move(source)),
        plan_(std::move(steps)),
        arena_(source_.graph, source_.ops, plan_),
        device_(on),
        kernels_(on.load(plan_.kernels, code)),
        replays_(replays && !plan_.reads_back) {}

  const hoplite::module& source() const { return source_; }
  const std::vector<kernel>& kernels() const { return plan_.kernels; }
  /// How much of the arena the last call needed.
  std::int64_t arena_bytes() const { return arena_.bytes(); }
  /// Whether the last call replayed a CUDA graph. The next such call overwrites that call's outputs.
  bool replayed() const { return static_cast<bool>(replay_); }

  /// Returns when the device is done. The inputs' types must be those that the program was asked for.
  std::vector<value> operator()(const std::vector<value>& inputs) {
    arena_.prepare(device_, inputs);
    const auto run = [&] { return machine(source_.graph, source_.ops, plan_, arena_, device_, kernels_).run(inputs); };
    const auto same = [](const value& a, const value& b) { return a.storage == b.storage && a.type == b.type; };
    if (replays_ && !(replay_ && std::equal(inputs.begin(), inputs.end(), inputs_.begin(), inputs_.end(), same))) {
      replay_ = nullptr;
      replay_ = device_.record([&] { outputs_ = run(); });
      inputs_ = replay_ ? inputs : std::vector<value>();
    }
    if (replay_) replay_();
    std::vector<value> outputs = replay_ ? outputs_ : run();
    device_.finish();
    return outputs;
  }

 private:
  hoplite::module source_;
  plan plan_;
  arena arena_;
  device& device_;
  std::vector<std::unique_ptr<loaded_kernel>> kernels_;
  bool replays_;
  std::function<void()> replay_;
  /// What the recorded graph reads and writes.
  std::vector<value> inputs_;
  std::vector<value> outputs_;
};

}  // namespace jit
