// A key's facts as bytes, kept under a label so that the next miss can be explained.
#pragma once

#include <hoplite/cache/detail/bytes.hpp>
#include <hoplite/passes/cache_key/types.hpp>

namespace hoplite::detail::caching {

inline std::string encode_facts(const std::vector<key_fact>& facts) {
  byte_writer out;
  for (const key_fact& fact : facts) {
    out.number(fact.kind);
    out.text(fact.subject);
    out.text(fact.own_name);
    out.number(fact.fields.size());
    for (const auto& [name, value, place] : fact.fields) {
      for (const std::string* text : {&name, &value, &place}) out.text(*text);
    }
  }
  return std::move(out.bytes);
}

/// Empty if the bytes are malformed.
inline std::vector<key_fact> decode_facts(std::string_view bytes) {
  std::vector<key_fact> facts;
  for (byte_reader in(bytes); !in.done();) {
    const std::uint64_t kind = in.number();
    key_fact fact{static_cast<key_fact::kind_type>(kind & 3U), std::string(in.text()), std::string(in.text())};
    for (std::uint64_t left = in.number(); left > 0 && in.ok(); --left) {
      fact.fields.push_back({std::string(in.text()), std::string(in.text()), std::string(in.text())});
    }
    if (!in.ok() || kind > key_fact::step) return {};
    facts.push_back(std::move(fact));
  }
  return facts;
}

}  // namespace hoplite::detail::caching
