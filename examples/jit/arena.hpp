// One block of a device's memory for all the intermediate tensors of a program.
#pragma once

#include <hoplite/passes/plan_memory/types.hpp>
#include <map>
#include <tuple>

#include "plan.hpp"
#include "value.hpp"

namespace jit {

class arena {
 public:
  /// Stands for the result of a call that has only one.
  static constexpr std::int64_t whole = -1;
  /// The frame of a subgraph that has no place in the plan.
  static constexpr std::size_t no_frame = ~std::size_t{0};

  /// Declares a few operators of its own in `ops`, which is too large to copy.
  arena(const hoplite::graph& g, hoplite::op_table& ops, const plan& steps);

  /// Lays the plan out for a call on these inputs. The block is replaced only if it is too small.
  void prepare(device& on, const std::vector<value>& inputs);
  /// Of the last call.
  std::int64_t bytes() const { return starts_.empty() ? 0 : starts_.back(); }

  std::size_t frame_of(std::size_t caller, node_id call, std::size_t subgraph) const;

  /// The memory for a result of the call, in a slot that is none of `carries`. Null if the plan has none that large.
  std::shared_ptr<std::byte> find(std::size_t frame, node_id call, std::int64_t item, std::int64_t bytes,
                                  std::span<const std::byte* const> carries) const;

 private:
  hoplite::memory_plan plan_;
  std::vector<hoplite::value_type> declared_inputs_;
  std::map<std::tuple<std::size_t, node_id, std::size_t>, std::size_t> frames_;
  std::map<std::tuple<std::size_t, node_id, std::int64_t>, std::size_t> buffers_;

  std::vector<hoplite::value_type> inputs_;  ///< that `layout_` is for
  hoplite::memory_layout layout_;
  /// All tensors are on one device, whichever their types name. So the plan's arenas follow each other in the block.
  std::vector<std::int64_t> starts_;
  std::shared_ptr<std::byte> block_;
  std::int64_t capacity_ = 0;
};

}  // namespace jit
