// Any bytes decode without a fault, as a record, an entry's payload, its guards and a label's facts.
#include <cstdlib>
#include <hoplite/cache/detail/stored_facts.hpp>
#include <hoplite/cache/detail/stored_guards.hpp>
#include <hoplite/cache/record.hpp>

namespace {

using namespace hoplite;

void require(bool fact) {
  if (!fact) std::abort();
}

void try_guards(std::string_view text) {
  const std::array symbols{sym::symbol("rows", {2}), sym::symbol("columns", {0, 64}), real_symbol("scale")};
  shape_env shapes;
  shapes.set_hint(symbols[0], std::int64_t{1} << 40);
  shapes.set_hint(symbols[1], 0);
  shapes.set_real_hint(symbols[2], -0.0);
  const detail::caching::guard_codec codec(symbols);
  const auto guards = codec.decode(text);
  const auto stored = guards ? codec.encode(*guards) : std::nullopt;
  if (!stored) return;
  const auto again = codec.decode(*stored);
  require(again && again->size() == guards->size());
  for (const guard& each : *guards) {
    if (shapes.holds(each)) shapes.add_guard(each);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const decoded_record record = decode_record(digest_of("1"), bytes);
  require(!record.entries.empty() || !record.damage.empty());

  // No mutation gets past the checksum, so what lies behind it is fed directly.
  const digest key = detail::caching::byte_reader(bytes).key();
  if (const auto entry = detail::caching::decode_payload(key, bytes)) {
    require(decode_record(key, encode_record(key, {*entry})).entries == std::vector{*entry});
  }
  try_guards(bytes);
  const std::vector<key_fact> facts = detail::caching::decode_facts(bytes);
  require(facts.empty() || detail::caching::encode_facts(facts) == bytes);
  explain(facts, {});
  return 0;
}
