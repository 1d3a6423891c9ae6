// Where a Redis store is, and how patient to be with it.
#pragma once

#include <charconv>
#include <chrono>
#include <hoplite/support/error.hpp>
#include <hoplite/support/whole_number.hpp>
#include <string>
#include <string_view>
#include <utility>

namespace hoplite {

struct redis_params {
  std::string host = {};
  int port = 6379;
  std::string user = {};
  std::string password = {};
  int database = 0;
  /// Put before every key. `clear` and `usage` touch no key without it.
  std::string prefix = "hoplite:";
  /// The longest wait for one lookup, renewal or save, connecting included.
  std::chrono::milliseconds timeout = std::chrono::seconds(2);
  /// A key that is neither saved nor hit for this long expires. Zero means never.
  std::chrono::seconds expiry = std::chrono::hours(24 * 30);
  /// After a failure the server is left alone for this long, and lookups miss at once.
  std::chrono::seconds retry_after = std::chrono::seconds(60);
};

namespace detail::caching {

/// The URL is never quoted, since it may hold a password.
template <class... Parts>
[[noreturn]] void refuse_url(const Parts&... parts) {
  fail("bad Redis URL: ", parts..., "; the form is redis://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE][?NAME=VALUE&...]");
}

inline int url_number(std::string_view text, std::string_view what, int low, int high = 2'000'000'000) {
  const std::optional<int> number = whole_number<int>(text);
  if (!number || *number < low || *number > high) {
    refuse_url(what, " must be a number from ", low, " to ", high);
  }
  return *number;
}

inline std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    auto byte = static_cast<unsigned char>(text[i]);
    if (byte == '%') {
      const char* const digits = text.data() + i + 1;
      if (text.size() - i < 3 || std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
        refuse_url("'%' must be followed by two hex digits");
      }
      i += 2;
    }
    plain += static_cast<char>(byte);
  }
  return plain;
}

/// The text before and after position `at`; all of it is before if `at` is npos.
inline std::pair<std::string_view, std::string_view> split_at(std::string_view text, std::size_t at) {
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + 1)};
}

inline void apply_url_setting(redis_params& params, std::string_view setting) {
  const auto [name, value] = split_at(setting, setting.find('='));
  if (name == "timeout_ms") {
    params.timeout = std::chrono::milliseconds(url_number(value, name, 1));
  } else if (name == "expiry_s") {
    params.expiry = std::chrono::seconds(url_number(value, name, 0));
  } else if (name == "retry_after_s") {
    params.retry_after = std::chrono::seconds(url_number(value, name, 0));
  } else if (name == "prefix") {
    params.prefix = percent_decoded(value);
  } else {
    refuse_url("the settings are timeout_ms, expiry_s, retry_after_s and prefix");
  }
}

}  // namespace detail::caching

inline redis_params parse_redis_url(std::string_view url) {
  using namespace detail::caching;
  constexpr std::string_view scheme = "redis://";
  if (url.starts_with("rediss://")) refuse_url("TLS is not supported, so use a tunnel");
  if (!url.starts_with(scheme)) refuse_url("it must start with ", scheme);
  url.remove_prefix(scheme.size());

  redis_params params;
  if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
    const std::string_view login = url.substr(0, at);
    // That '@' could be in a setting, and the password would then go to a host that was never meant.
    if (login.find('?') != std::string_view::npos)
      refuse_url("write '?' in a login as %3F, and '@' in a setting as %40");
    const std::size_t colon = login.find(':');
    // As in redis-cli, a login with no colon is a password.
    params.password = percent_decoded(colon == std::string_view::npos ? login : login.substr(colon + 1));
    if (colon != std::string_view::npos) params.user = percent_decoded(login.substr(0, colon));
    url.remove_prefix(at + 1);
  }
  auto [place, query] = split_at(url, url.find('?'));
  const auto [address, database] = split_at(place, place.find('/'));
  const std::size_t colon = address.find(':', address.starts_with('[') ? address.find(']') : 0);
  auto [host, port] = split_at(address, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of("[]") != std::string_view::npos) refuse_url("it names no host");
  params.host = host;
  if (colon != std::string_view::npos) params.port = url_number(port, "the port", 1, 65535);
  if (!database.empty()) params.database = url_number(database, "the database", 0);
  while (!query.empty()) {
    const auto [setting, rest] = split_at(query, query.find('&'));
    apply_url_setting(params, setting);
    query = rest;
  }
  return params;
}

}  // namespace hoplite
