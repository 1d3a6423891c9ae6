// A report as JSON: see docs/hoplite-opt.md for its fields.
#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include <hoplite/text/report.hpp>

namespace hoplite {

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
  return out.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

}  // namespace hoplite
