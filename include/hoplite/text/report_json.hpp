// A report as JSON: see docs/hoplite-opt.md for its fields.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include <hoplite/text/report.hpp>

namespace hoplite {

namespace detail::text {

inline nlohmann::ordered_json arena_json(const arena_report& arena) {
  using json = nlohmann::ordered_json;
  json devices = json::array();
  for (const arena_size& each : arena.devices)
    devices.push_back(json{{"device", to_string(each.device)}, {"bytes", each.bytes}, {"bound", each.bound}});
  json placed = json::array();
  json left_out = json::array();
  for (const auto& [subgraph, node, planned, offset, size] : arena.buffers) {
    json& entry = (planned.placement == buffer_placement::arena ? placed : left_out).emplace_back(json::object());
    entry.get_ref<json::object_t&>().reserve(planned.placement == buffer_placement::arena ? 8 : 3);
    entry["node"] = node;
    entry["subgraph"] = subgraph.empty() ? json() : json(subgraph);
    if (planned.placement != buffer_placement::arena) {
      entry["cause"] = to_string(planned.placement);
      continue;
    }
    entry["device"] = to_string(planned.device);
    entry["offset"] = offset;
    entry["size"] = size;
    entry["slots"] = planned.slots;
    entry["start"] = planned.start;
    entry["end"] = planned.end;
  }
  json out{{"bytes", arena.bytes}, {"bound", arena.bound}, {"symbols", arena.symbols},
           {"devices", devices},   {"buffers", nullptr},   {"left_out", std::move(left_out)}};
  out["buffers"] = std::move(placed);
  return out;
}

}  // namespace detail::text

inline std::string to_json_text(const report& found) {
  using json = nlohmann::ordered_json;
  const auto unless_empty = [](const std::string& text) { return text.empty() ? json() : json(text); };
  const auto cost = [&](const graph_cost& of) {
    const json symbolic{{"copied", unless_empty(detail::text::expression_of(of.symbolic_bytes_copied))},
                        {"peak", unless_empty(detail::text::expression_of(of.symbolic_peak_bytes))}};
    return json{{"nodes", of.nodes},
                {"copies", of.copies},
                {"bytes_copied", of.bytes_copied},
                {"peak_bytes", of.peak_bytes},
                {"all_sizes_known", of.all_sizes_known},
                {"symbolic_bytes", symbolic}};
  };
  json out{{"format", 1},
           {"file", found.file},
           {"nodes", found.before.nodes},
           {"seconds", json::object()},
           {"before", cost(found.before)},
           {"after", cost(found.after)},
           {"kept_copies", json::array()},
           {"kept_clones", json::array()},
           {"warnings", found.warnings}};
  for (const auto& [stage, seconds] : found.seconds) out["seconds"][stage] = seconds;
  for (const copy_note& copy : found.copies) {
    out[copy.cause == copy_cause::explicit_clone ? "kept_clones" : "kept_copies"].push_back(
        json{{"node", copy.node},
             {"subgraph", unless_empty(copy.subgraph)},
             {"bytes", copy.bytes},
             {"cause", to_string(copy.cause)},
             {"read", unless_empty(copy.read)},
             {"reason", copy.reason},
             {"remedy", unless_empty(copy.remedy)},
             {"symbolic_bytes", unless_empty(copy.symbolic_bytes)},
             {"source", unless_empty(copy.source)}});
  }
  if (!found.verified.empty()) out["verify"] = found.verified;
  if (!found.cache.empty()) out["cache"] = found.cache;
  if (!found.key.empty()) out["key"] = found.key;
  if (found.arena) out["arena"] = detail::text::arena_json(*found.arena);
  return out.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace hoplite
