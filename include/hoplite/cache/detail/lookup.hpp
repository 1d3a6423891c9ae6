// Tries a key's entries against one call, and changes nothing.
#pragma once

#include <hoplite/cache/compile_result.hpp>
#include <hoplite/cache/detail/stored_guards.hpp>
#include <hoplite/cache/store.hpp>

namespace hoplite::detail::caching {

/// A result on its way, with what a hit has yet to add to the counters.
struct lookup {
  compile_result result;
  counter_map counters{};
  /// Under an outer entry, one for each of its links.
  std::vector<lookup> parts{};
  bool lost_a_part = false;
};

/// The result before any lookup: a miss so far, or a bypass.
inline compile_result unopened(cache_key_result keyed, bool disabled, const shape_env* shapes) {
  keyed.symbols.resize(keyed.input_symbols);
  if (keyed.key && disabled) keyed.bypassed = bypass{bypass_cause::disabled, {}, {}, "the cache is disabled"};
  if (!keyed.bypassed && shapes == nullptr && !keyed.symbols.empty()) {
    keyed.bypassed = bypass{
        bypass_cause::no_shape_environment, {}, {}, "the inputs are symbolic, and there is no shape environment"};
  }
  const bool has_key = !keyed.bypassed;
  return {.outcome = has_key ? cache_outcome::miss : cache_outcome::bypass,
          .symbols = std::move(keyed.symbols),
          .attributes = std::move(keyed.attributes),
          .key = has_key ? keyed.key : std::nullopt,
          .bypassed = std::move(keyed.bypassed)};
}

/// Whether the entry's own guards hold. If so they go to `found`; if not, why.
inline bool guards_hold(const cache_entry& entry, const shape_env& shapes, compile_result& found) {
  std::optional<std::vector<guard>> guards = guard_codec(found.symbols).decode(entry.guards);
  if (!guards) {
    found.warnings.emplace_back("skipped an entry whose guards can't be read");
    return false;
  }
  for (const guard& each : *guards) {
    if (shapes.holds(each)) continue;
    found.outcome = cache_outcome::guard_miss;
    found.explanation.push_back(concat("the guard ", each, " fails"));
    return false;
  }
  found.guards = std::move(*guards);
  return true;
}

/// The inner graph's key, symbols and attributes in the caller's terms. Nothing if the link points outside them.
inline std::optional<compile_result> follow(const inner_link& link, const compile_result& outer) {
  compile_result part{.options = outer.options, .key = link.key};
  for (const std::uint32_t position : link.symbols) {
    if (position != inner_link::unshared && position >= outer.symbols.size()) return std::nullopt;
    part.symbols.push_back(position == inner_link::unshared ? sym::unknown() : outer.symbols[position]);
  }
  for (const std::uint32_t position : link.attributes) {
    if (position >= outer.attributes.size()) return std::nullopt;
    part.attributes.push_back(outer.attributes[position]);
  }
  return part;
}

/// The opposite of `follow`. Nothing if a hit on the outer entry could not restore the part.
inline std::optional<inner_link> link_to(const compile_result& part, const compile_result& outer) {
  if (!part.key) return std::nullopt;
  const auto position_in = [](const auto& all, const auto& one) {
    const auto found = std::find(all.begin(), all.end(), one);
    return found == all.end() ? inner_link::unshared : static_cast<std::uint32_t>(found - all.begin());
  };
  inner_link link{*part.key, {}, {}};
  for (const sym& symbol : part.symbols) link.symbols.push_back(position_in(outer.symbols, symbol));
  for (const std::string& name : part.attributes) {
    if (link.attributes.emplace_back(position_in(outer.attributes, name)) == inner_link::unshared) return std::nullopt;
  }
  return link;
}

template <entry_store Store>
lookup look_up(Store& store, compile_result keyed, const shape_env& shapes, const std::vector<cache_entry>& in_flight,
               bool follow_links);

/// Whether every part that the outer entry names is a hit.
template <entry_store Store>
bool find_parts(Store& store, const cache_entry& entry, const shape_env& shapes, lookup& outer) {
  outer.parts.clear();
  for (const inner_link& link : entry.links) {
    std::optional<compile_result> keyed = follow(link, outer.result);
    if (!keyed) return false;
    lookup part = look_up(store, std::move(*keyed), shapes, {}, false);
    append_all(outer.result.warnings, std::exchange(part.result.warnings, {}));
    if (part.result.outcome != cache_outcome::hit) {
      outer.lost_a_part = true;
      if (part.result.outcome == cache_outcome::guard_miss) outer.result.outcome = cache_outcome::guard_miss;
      append_all(outer.result.explanation, part.result.explanation);
      return false;
    }
    outer.parts.push_back(std::move(part));
  }
  return true;
}

/// `keyed` has the key, symbols and attributes. Entries that other threads have just compiled are tried last.
template <entry_store Store>
lookup look_up(Store& store, compile_result keyed, const shape_env& shapes, const std::vector<cache_entry>& in_flight,
               bool follow_links) {
  lookup found{std::move(keyed)};
  compile_result& result = found.result;
  auto serves = [&](const cache_entry& entry) {
    return guards_hold(entry, shapes, result) &&
           (follow_links ? find_parts(store, entry, shapes, found) : entry.links.empty());
  };
  find_result stored = store.find(*result.key, serves);
  append_all(result.warnings, stored.warnings);
  if (!stored.entry) stored.entry = first_accepted(in_flight, serves);
  if (!stored.entry) {
    result.guards.clear();
    found.parts.clear();
    return found;
  }
  result.outcome = cache_outcome::hit;
  result.explanation.clear();
  result.code = std::move(stored.entry->code);
  result.time_saved = stored.entry->compile_time;
  found.counters = std::move(stored.entry->counters);
  found.lost_a_part = false;
  return found;
}

}  // namespace hoplite::detail::caching
