// Streams and events, which PyTorch names in a graph by their indices in a table of the compiled function.
#pragma once

#include <array>
#include <span>

#include <hoplite/dialects/rules/forms.hpp>
#include <hoplite/ops/group.hpp>

namespace hoplite::streams {

namespace detail {
constexpr op_def operation(std::string_view schema, role does) {
  return {.schema = schema, .effects = effect::stream, .role = does, .rule = rules::nothing};
}
}  // namespace detail

/// Neither this nor `join` waits for anything.
struct fork {
  static constexpr op_def def =
      detail::operation("streams::fork(SymInt from_index, SymInt to_index) -> ()", role::switch_stream);
};
struct join {
  static constexpr op_def def =
      detail::operation("streams::join(SymInt from_index, SymInt to_index) -> ()", role::switch_stream);
};
struct record_event {
  static constexpr op_def def =
      detail::operation("streams::record_event(SymInt event_index, SymInt stream_index) -> ()", role::record_event);
};
struct wait_event {
  static constexpr op_def def =
      detail::operation("streams::wait_event(SymInt event_index, SymInt stream_index) -> ()", role::wait_event);
};
/// A wait that also keeps a tensor's memory from being reused until then.
struct sync_dealloc {
  static constexpr op_def def = detail::operation(
      "streams::sync_dealloc(SymInt wait_event_index, SymInt src_stream_index, Tensor to_dealloc) -> ()",
      role::wait_event);
};
struct wait_stream {
  static constexpr op_def def = detail::operation(
      "streams::wait_stream(SymInt waiting_stream_index, SymInt waited_on_stream_index) -> ()", role::wait_stream);
};
struct synchronize_event {
  static constexpr op_def def =
      detail::operation("streams::synchronize_event(SymInt event_index) -> ()", role::synchronize);
};
struct synchronize_stream {
  static constexpr op_def def =
      detail::operation("streams::synchronize_stream(SymInt stream_index) -> ()", role::synchronize);
};
struct synchronize_device {
  static constexpr op_def def =
      detail::operation("streams::synchronize_device(str device_type, SymInt device_index) -> ()", role::synchronize);
};
struct record_stream {
  static constexpr op_def def =
      detail::operation("streams::record_stream(Tensor tensor, SymInt stream_index) -> ()", role::none);
};

inline constexpr auto operations = group<fork, join, record_event, wait_event, sync_dealloc, wait_stream,
                                         synchronize_event, synchronize_stream, synchronize_device, record_stream>;

inline constexpr std::array<std::span<const op_def>, 1> groups{operations};

}  // namespace hoplite::streams
