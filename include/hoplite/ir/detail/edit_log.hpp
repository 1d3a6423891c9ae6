// Tells whoever keeps data about a flat graph which edits it has missed.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <hoplite/ops/argument.hpp>
#include <hoplite/shape/type.hpp>

namespace hoplite::detail {

enum class edit_kind : std::uint8_t { added, called, typed, moved, erased, outputs };

/// One edit, with the node as it was just before; for a new node, as it is just after.
struct graph_edit {
  edit_kind kind = edit_kind::added;
  body_id body{};
  node_id node{};
  op_id op{};
  argument_span arguments{};
  const value_type* type = nullptr;
};

/// Its reader owns it and empties it. Once the reader lets go, the graph stops recording.
using edit_log = std::shared_ptr<std::vector<graph_edit>>;

/// A log belongs to one graph object, so copies and moves start with none.
class edit_logs {
 public:
  edit_logs() = default;
  edit_logs(const edit_logs&) noexcept {}
  edit_logs& operator=(const edit_logs& other) noexcept {
    if (this != &other) logs_.clear();
    return *this;
  }
  ~edit_logs() = default;

  bool empty() const { return logs_.empty(); }
  edit_log open() { return logs_.emplace_back(std::make_shared<std::vector<graph_edit>>()); }

  void record(const graph_edit& edit) {
    std::erase_if(logs_, [](const edit_log& log) { return log.use_count() == 1; });
    for (const edit_log& log : logs_) log->push_back(edit);
  }

 private:
  std::vector<edit_log> logs_;
};

/// False once the graph has been assigned to or destroyed.
inline bool is_recording(const edit_log& log) { return log.use_count() > 1; }

}  // namespace hoplite::detail
