// The stored form of a key's entries, for stores that hold bytes.
//
// A record is a run of frames, one for each entry: "HOPLITE\n", the format version, the payload's XXH3-128, its length
// and the payload. The payload starts with the key, so a record that lands under another key is refused.
#pragma once

#include <hoplite/cache/detail/bytes.hpp>
#include <hoplite/cache/entry.hpp>
#include <hoplite/support/error.hpp>
#include <optional>

namespace hoplite {

inline constexpr std::uint64_t record_format_version = 1;

struct decoded_record {
  std::vector<cache_entry> entries;
  /// Why some of the record was skipped; empty if none was.
  std::string damage;
};

namespace detail::caching {

inline constexpr std::string_view frame_magic = "HOPLITE\n";

inline std::string encode_payload(digest key, const cache_entry& entry) {
  byte_writer out;
  out.key(key);
  out.text(entry.guards);
  out.number(static_cast<std::uint64_t>(entry.compile_time.count()));
  out.number(entry.links.size());
  for (const inner_link& link : entry.links) {
    out.key(link.key);
    for (const auto* positions : {&link.symbols, &link.attributes}) {
      out.number(positions->size());
      for (const std::uint32_t position : *positions) out.number(position);
    }
  }
  out.number(entry.counters.size());
  for (const auto& [name, count] : entry.counters) {
    out.text(name);
    out.number(static_cast<std::uint64_t>(count));
  }
  out.text(entry.code);
  return std::move(out.bytes);
}

inline std::optional<cache_entry> decode_payload(digest key, std::string_view payload) {
  byte_reader in(payload);
  if (in.key() != key) return std::nullopt;
  cache_entry entry;
  entry.guards = in.text();
  entry.compile_time = std::chrono::nanoseconds(static_cast<std::int64_t>(in.number()));
  for (std::uint64_t links = in.number(); links > 0 && in.ok(); --links) {
    inner_link& link = entry.links.emplace_back(inner_link{in.key(), {}, {}});
    for (auto* positions : {&link.symbols, &link.attributes}) {
      for (std::uint64_t left = in.number(); left > 0 && in.ok(); --left) {
        positions->push_back(static_cast<std::uint32_t>(in.number()));
      }
    }
  }
  for (std::uint64_t counters = in.number(); counters > 0 && in.ok(); --counters) {
    const std::string_view name = in.text();
    entry.counters.emplace(name, static_cast<std::int64_t>(in.number()));
  }
  entry.code = in.text();
  if (!in.ok() || !in.done()) return std::nullopt;
  return entry;
}

}  // namespace detail::caching

inline std::string encode_record(digest key, const std::vector<cache_entry>& entries) {
  detail::caching::byte_writer out;
  for (const cache_entry& entry : entries) {
    const std::string payload = detail::caching::encode_payload(key, entry);
    out.bytes += detail::caching::frame_magic;
    out.number(record_format_version);
    out.key(digest_of(payload));
    out.text(payload);
  }
  return std::move(out.bytes);
}

namespace detail::caching {

/// Drops the oldest entries until the record fits. Nothing if the newest alone is too large.
inline std::optional<std::string> encode_record_within(digest key, std::vector<cache_entry> entries,
                                                       std::uint64_t max_bytes) {
  for (; !entries.empty(); entries.erase(entries.begin())) {
    if (std::string bytes = encode_record(key, entries); bytes.size() <= max_bytes) return bytes;
  }
  return std::nullopt;
}

}  // namespace detail::caching

/// Takes any bytes, and returns the entries that are whole.
inline decoded_record decode_record(digest key, std::string_view bytes) {
  using detail::caching::frame_magic;
  decoded_record record;
  if (bytes.empty()) record.damage = "it is empty";
  for (detail::caching::byte_reader in(bytes); !in.done();) {
    if (in.take(frame_magic.size()) != frame_magic && in.ok()) {
      record.damage = "it is not a cache entry";
      break;
    }
    const std::uint64_t written_as = in.number();
    if (in.ok() && written_as != record_format_version) {
      record.damage = detail::concat("its format version is ", written_as, ", not ", record_format_version);
      break;
    }
    const digest checksum = in.key();
    const std::string_view payload = in.text();
    if (!in.ok()) {
      record.damage = "it is truncated";
    } else if (digest_of(payload) != checksum) {
      record.damage = "its checksum is wrong";
    } else if (auto entry = detail::caching::decode_payload(key, payload)) {
      record.entries.push_back(std::move(*entry));
    } else {
      record.damage = "it was not written for this key";
    }
  }
  return record;
}

}  // namespace hoplite
